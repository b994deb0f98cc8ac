//! The version and the checksum around a saved state. Numbers are little-endian.
//!
//! ```text
//! "tilefall"  version: u16  contents  CRC-32 of all before it: u32
//! ```

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::memory::collect;

const MAGIC: &[u8] = b"tilefall";

/// Rewrites the contents of one version as those of the next, unless they make no sense.
type Upgrade = fn(&[u8]) -> Option<Vec<u8>>;

/// A format, as the upgrades that lead to it from version 1. To change one, add an upgrade.
pub(super) struct Format(pub &'static [Upgrade]);

pub(super) fn damaged() -> Error {
    Error::invalid("the state", "damaged", "exactly as it was saved")
}

impl Format {
    fn version(&self) -> u16 {
        1 + self.0.len() as u16
    }

    /// Wraps `len` bytes, which are zeros until `write` has had them.
    pub fn seal(&self, len: usize, write: impl FnOnce(&mut [u8])) -> Result<Vec<u8>> {
        let head = [MAGIC, &self.version().to_le_bytes()].concat();
        let mut bytes = collect(head.len() + len + size_of::<u32>(), head.iter().copied())?;
        bytes.resize(head.len() + len, 0);
        write(&mut bytes[head.len()..]);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// The contents of a state of any version so far, as the present one has them.
    pub fn open<'a>(&self, state: &'a [u8]) -> Result<Cow<'a, [u8]>> {
        let (&version, rest) =
            state.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk).ok_or_else(damaged)?;
        let version = u16::from_le_bytes(version);
        let newest = self.version();
        if version > newest {
            let allowed = format!("at most {newest}: upgrade tilefall to read a newer state");
            return Err(Error::invalid("the state's format version", version, allowed));
        }
        let (contents, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
        let summed = &state[..state.len() - checksum.len()];
        if version == 0 || crc32fast::hash(summed) != u32::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        let mut upgrades = self.0[usize::from(version) - 1..].iter();
        upgrades.try_fold(Cow::from(contents), |old, upgrade| {
            upgrade(&old).map(Cow::from).ok_or_else(damaged)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UPGRADES: &[Upgrade] =
        &[|old| Some([old, b"2"].concat()), |old| Some([old.strip_prefix(b"a")?, b"3"].concat())];

    fn saved(version: usize, contents: &[u8]) -> Vec<u8> {
        let format = Format(&UPGRADES[..version - 1]);
        format.seal(contents.len(), |bytes| bytes.copy_from_slice(contents)).unwrap()
    }

    #[test]
    fn a_state_goes_through_every_later_upgrade_in_order() {
        let open = |version| Format(UPGRADES).open(&saved(version, b"ab")).unwrap().to_vec();
        assert_eq!([1, 2, 3].map(open), [&b"b23"[..], b"b3", b"ab"]);
    }

    #[test]
    fn what_an_upgrade_cannot_read_is_damaged() {
        assert_eq!(Format(UPGRADES).open(&saved(1, b"b")), Err(damaged()));
    }
}
