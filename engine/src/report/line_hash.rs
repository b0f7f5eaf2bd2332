//! `primaryLocationLineHash`, the one fingerprint that GitHub reads. It has to equal what GitHub's own action computes.

use rustc_hash::FxHashMap;

const WINDOW: usize = 100;
const BASE: u64 = 37;
const END_OF_FILE: u16 = 0xFFFF;

/// The fingerprint of every line of a file.
pub(super) fn line_hashes(text: &str) -> Vec<String> {
    let normalised = text.replace("\r\n", "\n").replace('\r', "\n").replace([' ', '\t'], "");
    let units: Vec<u16> = normalised.encode_utf16().chain([END_OF_FILE]).collect();
    let starts = (0..units.len()).filter(|&at| at == 0 || units[at - 1] == u16::from(b'\n'));
    let mut occurrences: FxHashMap<u64, u32> = FxHashMap::default();
    let hash_at = |start: usize| {
        let window = units[start..].iter().copied().chain(std::iter::repeat(0)).take(WINDOW);
        let hash = window.fold(0, |hash: u64, unit| hash.wrapping_mul(BASE).wrapping_add(unit.into()));
        format!("{hash:x}:{}", occurrences.entry(hash).and_modify(|count| *count += 1).or_insert(1))
    };
    starts.map(hash_at).collect()
}

#[cfg(test)]
mod tests {
    use super::line_hashes;

    /// The expected values are the test vectors of github/codeql-action.
    #[test]
    fn agrees_with_github() {
        assert_eq!(line_hashes(""), ["c129715d7a2bc9a3:1"]);
        let expected = ["271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"];
        assert_eq!(line_hashes(" a\nb\n  \t\tc\n d"), expected);
        assert_eq!(line_hashes(" a\r\nb\r  \t\tc\r\n d"), expected);
        let repeated = line_hashes(&"Lorem ipsum dolor sit amet.\n".repeat(10));
        assert_eq!((repeated[5].as_str(), repeated[6].as_str()), ("a7f2ff13bc495cf2:6", "a7f2ff1481e87703:1"));
    }
}
