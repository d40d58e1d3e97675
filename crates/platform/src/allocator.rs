//! Keeps glibc from holding on to freed memory. With any other C library these do nothing.

#![allow(unsafe_code)]

/// Left to itself, it gives back only the free pages at the end of its heap.
pub fn return_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, touches only free memory, and locks each heap itself.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Left to itself, it has a heap for each thread, and each grows to the most that the thread ever used.
pub fn share_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and only limits the heaps that are made later.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}
