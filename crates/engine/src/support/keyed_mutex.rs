//! A lock for each key, for work on one folder that must not overlap.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

type Lock<V> = Arc<tokio::sync::Mutex<V>>;

pub struct KeyedMutex<K, V = ()>(Mutex<HashMap<K, Lock<V>>>);

impl<K: Eq + Hash, V: Default> KeyedMutex<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn of(&self, key: K) -> Lock<V> {
        self.locks().entry(key).or_default().clone()
    }

    pub fn knows(&self, key: &K) -> bool {
        self.locks().contains_key(key)
    }

    pub fn forget(&self, key: &K) {
        self.locks().remove(key);
    }

    fn locks(&self) -> MutexGuard<'_, HashMap<K, Lock<V>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
