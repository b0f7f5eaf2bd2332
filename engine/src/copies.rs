//! Earlier states of a file that editors, agents and people keep beside the live one.

use crate::source::Listing;

/// What only a copy is called.
const DISCARDS: [&str; 6] = ["old", "bak", "orig", "deprecated", "obsolete", "unused"];
/// What a feature may be called too, so that it takes a further sign.
const KEEPSAKES: [&str; 10] = [
    "history",
    "snapshots",
    "backup",
    "backups",
    "archive",
    "archives",
    "archived",
    "checkpoints",
    "worktrees",
    "legacy",
];

/// `folder` and `base`, the file's name without its extension, are in lower case.
pub(crate) fn is_copy(folder: &str, base: &str) -> bool {
    is_copied_file(base) || holds_copies(&folder.split('/').collect::<Vec<_>>())
}

/// JavaScript that lies beside the TypeScript of its name, or in `lib` where that lies in `src`.
pub(crate) fn is_compiled(path: &str, listing: &Listing) -> bool {
    let has_source =
        |stem: &str| ["ts", "tsx"].iter().any(|extension| listing.contains(&format!("{stem}.{extension}")));
    let is_built = |stem: &str| {
        let mut folders = stem.match_indices("lib/").filter(|&(at, _)| at == 0 || stem[..at].ends_with('/'));
        folders.any(|(at, lib)| has_source(&format!("{}src/{}", &stem[..at], &stem[at + lib.len()..])))
    };
    path.strip_suffix(".js").is_some_and(|stem| has_source(stem) || is_built(stem))
}

fn parts(name: &str) -> Vec<&str> {
    name.split(['_', '-', '.', ' ', '(', ')']).filter(|part| !part.is_empty()).collect()
}

fn is_number(part: &str) -> bool {
    !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_date(part: &str) -> bool {
    is_number(part) && part.starts_with("20") && matches!(part.len(), 4 | 8 | 14)
}

fn is_dated_keepsake(named: &[&str]) -> bool {
    named.iter().skip_while(|part| !part.starts_with("backup")).any(|part| is_date(part))
}

/// `page.old`, `page.20250314`, `main_old`, `main copy 2`, `app (1)` and `rates_backup_20250724`.
fn is_copied_file(base: &str) -> bool {
    let named = parts(base);
    let is_stamp = |part: &str| part.ends_with("bak") || part.len() > "2025".len() && is_date(part);
    let is_tag =
        |tag: &str| matches!(tag, "old" | "orig" | "backup" | "original") || parts(tag).into_iter().any(is_stamp);
    base.split('.').skip(1).any(is_tag)
        || matches!(named.as_slice(), [_, .., "old" | "bak"])
        || is_duplicate(base)
        || is_dated_keepsake(&named)
}

/// What a file manager calls a second one: `main copy` or `app (1)`.
fn is_duplicate(name: &str) -> bool {
    let is_count = |word: &str| word.strip_prefix('(').is_some_and(|it| is_number(it.trim_end_matches(')')));
    name.split(' ').skip(1).any(|word| word == "copy" || is_count(word))
}

fn holds_copies(folders: &[&str]) -> bool {
    let is_tucked_away = folders.iter().any(|name| name.starts_with(['.', '_']) && !name.ends_with("__"));
    folders.iter().enumerate().any(|(depth, name)| {
        let named = parts(name);
        let is_followed_by_date = || folders.get(depth + 1).is_some_and(|next| parts(next).into_iter().any(is_date));
        let is_shelf = || {
            is_followed_by_date()
                || name.starts_with("archive") && (depth == 0 && folders.len() > 1 || folders[0] == "docs")
        };
        match named.as_slice() {
            [only] if KEEPSAKES.contains(only) => is_tucked_away && *only != "legacy" || is_shelf(),
            [_, "backups"] if is_followed_by_date() => true,
            [order, last] if is_number(order) && KEEPSAKES.contains(last) => true,
            [_, "disabled"] if depth == 0 => true,
            [.., last] if DISCARDS.contains(last) => true,
            [.., day, time] if day.len() == 8 && is_date(day) && time.len() == 6 && is_number(time) => true,
            _ => is_dated_keepsake(&named) || is_duplicate(name),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::is_copy;

    #[test]
    fn a_copy_is_known_by_its_name_or_its_folder() {
        for base in [
            "page.old",
            "page.bak_fix",
            "page.before_fix.20250314_101500",
            "main_old",
            "main copy",
            "main copy 2",
            "app (1)",
            "rates_backup_20250724",
        ] {
            assert!(is_copy("src", base), "{base}");
        }
        for folder in [
            ".history/src",
            "src/0_legacy",
            "src.old/api",
            "lib/archive/2025_10",
            "archive/v1",
            "db_backups/run_20250723",
            "backup_20250625",
            "docs/archives/v1",
            "saved/api_20250610_094843",
            "design/shop (1)/src",
            "api_disabled",
        ] {
            assert!(is_copy(folder, "main"), "{folder}");
        }
    }

    #[test]
    fn a_feature_of_a_like_name_is_no_copy() {
        for base in ["db_backup", "rates.2025", "copy", "deep_copy", "old", "20250724_add_backup", "history"] {
            assert!(!is_copy("src", base), "{base}");
        }
        for folder in [
            "internal/backup",
            "app/archive/[id]",
            "app/(1)",
            "archive",
            "src/legacy",
            "app/history",
            "old_age_pension",
            "app/account_disabled",
        ] {
            assert!(!is_copy(folder, "main"), "{folder}");
        }
    }
}
