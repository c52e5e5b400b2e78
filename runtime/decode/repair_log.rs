//! Records which kinds of damage were repaired in one reply, and knows whether repairs are allowed.
//!
//! With repairs off, the stages differ. Finding and parsing the value still repair it, and those
//! repairs become problems at the end. Conforming asks first, so that its problems have a path.

use crate::outcome::{Repair, Repairs};

pub(super) struct RepairLog {
    pub applied: Repairs,
    pub allowed: bool,
}

impl RepairLog {
    /// Records a repair that has been made, whether or not repairs are allowed.
    pub(super) fn record(&mut self, repair: Repair) {
        self.applied.add(repair);
    }

    pub(super) fn record_all(&mut self, repairs: Repairs) {
        self.applied.join(repairs);
    }

    /// Asks to make a repair. If repairs are allowed, this records it and returns `true`.
    #[must_use]
    pub(super) fn permit(&mut self, repair: Repair) -> bool {
        if self.allowed {
            self.record(repair);
        }
        self.allowed
    }

    pub(super) fn has(&self, repair: Repair) -> bool {
        self.applied.has(repair)
    }
}
