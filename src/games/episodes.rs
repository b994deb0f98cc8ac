//! How episodes end and begin, whatever the game.

use crate::error::{Error, Result, within};

/// What becomes of a slot whose episode has ended. These are Gymnasium's modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Autoreset {
    /// The next step ignores its action and starts a new game.
    NextStep,
    /// The step that ends the episode also starts a new game.
    SameStep,
    /// A step is an error until the slot has been reset.
    Disabled,
}

/// What an illegal action does, beyond changing nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IllegalAction {
    /// Nothing.
    Ignore,
    /// It ends the game.
    End,
    /// The step is an error.
    Raise,
}

/// How episodes end and begin, whatever the game.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Episodes {
    /// With none, a step does nothing to a game that is over, and a truncated game plays on.
    pub autoreset: Option<Autoreset>,
    /// An episode is truncated after this many steps.
    pub max_steps: Option<u32>,
    /// An episode is truncated after this many illegal actions in a row.
    pub max_illegal: Option<u32>,
    /// What an illegal action does.
    pub illegal_action: IllegalAction,
    /// Taken off the reward of an illegal action.
    pub illegal_penalty: f64,
}

impl Default for Episodes {
    fn default() -> Self {
        Self {
            autoreset: Some(Autoreset::NextStep),
            max_steps: None,
            max_illegal: Some(100),
            illegal_action: IllegalAction::Ignore,
            illegal_penalty: 0.0,
        }
    }
}

/// The conditions here use `|` and `&`. With no branch, a loop over slots becomes vector code.
impl Episodes {
    pub(super) fn check(&self) -> Result<()> {
        within("max_episode_steps", self.max_steps.unwrap_or(1), 1..=u32::MAX)?;
        within("max_illegal_actions", self.max_illegal.unwrap_or(1), 1..=u32::MAX)?;
        if !(0.0..f64::INFINITY).contains(&self.illegal_penalty) {
            let value = format!("{:?}", self.illegal_penalty);
            return Err(Error::invalid("illegal_penalty", value, "finite and at least 0"));
        }
        Ok(())
    }

    /// Whether the next step ignores a slot's action.
    #[inline(always)]
    pub(super) fn sits_out(&self, terminated: bool, truncated: bool) -> bool {
        terminated | (truncated & self.autoreset.is_some())
    }

    /// Whether an action ends its game.
    #[inline(always)]
    pub(super) fn terminates(&self, over: bool, illegal: bool) -> bool {
        over | (illegal & (self.illegal_action == IllegalAction::End))
    }

    /// Whether an episode has met a limit.
    #[inline(always)]
    pub(super) fn truncates(&self, steps: u32, illegal_streak: u32) -> bool {
        let last = |limit: Option<u32>| limit.map_or(u32::MAX, |limit| limit - 1);
        (steps > last(self.max_steps)) | (illegal_streak > last(self.max_illegal))
    }
}
