//! Plans a merge train. Approved changes are stacked on their target, and the top is checked. If that fails, the
//! stack is halved until the first change that fails is found. Whatever has passed lands at once.

/// The most changes in one train.
pub const LONGEST: usize = 32;

/// What is known of one tree.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Known {
    Unchecked,
    Passed,
    /// This many times.
    Failed(u32),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    /// Check the target with this many changes on it.
    Check(usize),
    /// Land this many.
    Land(usize),
    /// The first change fails twice on a target that passes.
    Blame,
    /// The target fails by itself, and with all the changes. No change is to blame.
    TargetIsRed,
}

/// `stack` is what is known of the target with one change on it, with two, and so on. It is not empty.
pub fn plan(target: Known, stack: &[Known]) -> Move {
    if let Some(last) = stack.iter().rposition(|known| *known == Known::Passed) {
        return Move::Land(last + 1);
    }
    let Some(first_red) = stack.iter().position(|known| *known != Known::Unchecked) else {
        return Move::Check(stack.len());
    };
    match (target, stack[first_red]) {
        (Known::Unchecked | Known::Failed(1), _) => Move::Check(0),
        // A newly approved change may be the fix.
        (Known::Failed(_), _) if stack.last() == Some(&Known::Unchecked) => Move::Check(stack.len()),
        (Known::Failed(_), _) => Move::TargetIsRed,
        (Known::Passed, _) if first_red > 0 => Move::Check(first_red.div_ceil(2)),
        (Known::Passed, Known::Failed(1)) => Move::Check(1),
        (Known::Passed, _) => Move::Blame,
    }
}

/// How long the next train may be. Where many changes fail, short trains waste fewer checks.
pub fn next_length(length: usize, last: Move) -> usize {
    match last {
        Move::Blame => (length / 2).max(2),
        Move::Land(count) if count >= length => (length * 2).min(LONGEST),
        _ => length,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[derive(Default, Debug)]
    struct Day {
        landed: Vec<usize>,
        blamed: Vec<usize>,
        held: Vec<usize>,
        checks: usize,
    }

    /// Lands changes 0 to `count`. `passes` is given a tree, and how often that has been checked before.
    fn simulate(count: usize, passes: impl Fn(&[usize], u32) -> bool) -> Day {
        let mut day = Day::default();
        let mut queue: Vec<_> = (0..count).collect();
        let mut known: HashMap<Vec<usize>, Known> = HashMap::new();
        let mut length = LONGEST;
        while !queue.is_empty() {
            let tree = |cars: usize| [&day.landed, &queue[..cars]].concat();
            let of = |cars| known.get(&tree(cars)).copied().unwrap_or(Known::Unchecked);
            let next = plan(of(0), &(1..=queue.len().min(length)).map(of).collect::<Vec<_>>());
            match next {
                Move::Check(cars) => {
                    assert_ne!(of(cars), Known::Passed, "a tree that had passed was checked again");
                    let times = if let Known::Failed(times) = of(cars) { times } else { 0 };
                    assert!(times < 2, "a tree was checked a third time");
                    known.insert(
                        tree(cars),
                        if passes(&tree(cars), times) { Known::Passed } else { Known::Failed(times + 1) },
                    );
                    day.checks += 1;
                }
                Move::Land(cars) => {
                    assert_eq!(of(cars), Known::Passed, "the target moved to a tree that had not passed");
                    day.landed.extend(queue.drain(..cars));
                }
                Move::Blame => day.blamed.push(queue.remove(0)),
                Move::TargetIsRed => day.held.append(&mut queue),
            }
            length = next_length(length, next);
        }
        day
    }

    #[test]
    fn good_changes_share_one_check() {
        assert_eq!(simulate(16, |_, _| true).checks, 1);
    }

    #[test]
    fn wherever_a_clashing_pair_is_among_sixteen_the_later_is_blamed_within_nine_checks() {
        for later in 1..16 {
            for earlier in 0..later {
                let day = simulate(16, |tree, _| !(tree.contains(&earlier) && tree.contains(&later)));
                assert!(day.blamed == [later] && day.checks <= 9, "{day:?}");
            }
        }
    }

    #[test]
    fn a_red_target_holds_all_unless_one_fixes_it() {
        let day = simulate(20, |_, _| false);
        assert_eq!((day.held.len(), day.checks), (20, 3));
        assert_eq!(simulate(20, |tree, _| tree.contains(&7)).landed.len(), 20);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn just_the_bad_are_blamed_even_if_first_runs_fail_by_chance(
            bad in prop::collection::vec(prop::bool::weighted(0.2), 1..70),
            flakes in prop::collection::vec(prop::bool::weighted(0.2), 71),
        ) {
            let passes = |tree: &[usize], times| tree.iter().all(|change| !bad[*change]) && (times > 0 || !flakes[tree.len()]);
            let day = simulate(bad.len(), passes);
            let (blamed, landed): (Vec<_>, Vec<_>) = (0..bad.len()).partition(|change| bad[*change]);
            prop_assert_eq!((day.landed, day.blamed), (landed, blamed));
        }
    }
}
