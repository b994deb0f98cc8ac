//! What a lost board and a won board are worth.

/// The worth of the game's ends in the search from one root.
///
/// A [`Value`](super::Value) has a scale of its own, so they follow the values that the search has
/// met: losing lies below them all, and winning is as good as the best.
#[derive(Clone, Copy)]
pub(super) struct Stakes {
    pub lost: f64,
    pub won: f64,
    /// Whether `lost` is the caller's, and stays.
    lost_is_given: bool,
    lowest: f64,
    highest: f64,
    can_win: bool,
}

impl Stakes {
    /// For the heuristic, whose health lies between these.
    pub const OF_HEALTH: Self = Self { won: 1.0, ..Self::of_value(Some(0.0)) };

    pub const fn of_value(given: Option<f64>) -> Self {
        let lost = if let Some(lost) = given { lost } else { 0.0 };
        Self {
            lost,
            won: lost,
            lost_is_given: given.is_some(),
            lowest: 0.0,
            highest: f64::NEG_INFINITY,
            can_win: false,
        }
    }

    #[inline]
    pub fn meet_value(&mut self, value: f64) {
        self.lowest = self.lowest.min(value);
        self.highest = self.highest.max(value);
    }

    pub fn meet_win(&mut self) {
        self.can_win = true;
    }

    /// Fits the stakes to all that has been met. Returns whether that outdates the search so far.
    pub fn revise(&mut self) -> bool {
        let too_mild = !self.lost_is_given && self.lowest < 0.0 && self.lowest <= self.lost;
        if too_mild {
            // Half the range is left for sums.
            self.lost = (2.0 * self.lowest).max(f64::MIN / 2.0);
        }
        let won = if self.highest.is_finite() { self.highest } else { self.won };
        let too_modest = self.can_win && won != self.won;
        self.won = won;
        too_mild || too_modest
    }
}
