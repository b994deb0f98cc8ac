//! What holds for the choices of every player.

use tilefall::Choice;

/// Each action must be the first of those with the highest value.
pub fn assert_first_best<const ACTIONS: usize>(choice: &Choice<ACTIONS>) {
    assert_eq!(choice.actions.len(), choice.values.len());
    for (&action, values) in choice.actions.iter().zip(&choice.values) {
        let first_best = values.iter().position(|value| values.iter().all(|other| other <= value));
        assert_eq!(Some(action.into()), first_best, "{values:?}");
    }
}
