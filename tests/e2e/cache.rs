//! The cache changes how long a run takes, and nothing else. Every case of the corpus is also run cold and warm.

use std::fs;
use std::path::PathBuf;

use crate::projects::{LAYERS, varied};
use crate::support::{Repo, Run};

const SCAN: &[&str] = &["scan", "--format", "json"];

fn uncached(repo: &Repo) -> Run {
    repo.run(&[SCAN, &["--no-cache"]].concat())
}

fn packs(repo: &Repo) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(repo.cache()).standard_filters(false).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

fn only_pack(repo: &Repo) -> PathBuf {
    let [pack] = packs(repo).try_into().expect("one project has one pack");
    pack
}

/// Waits until the files are old enough for the cache to trust their dates.
fn settle() {
    std::thread::sleep(std::time::Duration::from_secs(3));
}

#[test]
fn no_cache_writes_nothing_and_gives_the_same_bytes() {
    let repo = varied();
    let cold = uncached(&repo);
    assert_eq!(packs(&repo), [] as [PathBuf; 0]);
    assert_eq!(repo.run(SCAN), cold);
    assert!(only_pack(&repo).metadata().unwrap().len() > 0);
    assert_eq!(repo.run(SCAN), cold);
}

#[cfg(unix)]
#[test]
fn a_warm_run_summarises_nothing_again() {
    use std::os::unix::fs::MetadataExt;
    let repo = varied();
    settle();
    // A pack is replaced whenever a file had to be parsed.
    let pack_after_scan = || {
        repo.run(SCAN);
        fs::File::open(only_pack(&repo)).unwrap()
    };
    let (cold, warm) = (pack_after_scan(), pack_after_scan());
    repo.write("data/risk.ts", "export const risk = 1;\n");
    let [cold, warm, edited] = [cold, warm, pack_after_scan()].map(|pack| pack.metadata().unwrap().ino());
    assert_eq!(cold, warm);
    assert_ne!(warm, edited);
}

#[test]
fn an_edit_that_keeps_size_and_date_is_seen() {
    let repo = Repo::new(&[LAYERS, ("ui/table.py", ""), ("data/store.py", "import os.table\n")]);
    let file = repo.path("data/store.py");
    settle();
    let date = file.metadata().unwrap().modified().unwrap();
    assert_eq!(repo.findings(&["--rule", "boundary-leak"]), [""; 0]);
    repo.write("data/store.py", "import ui.table\n");
    fs::File::options().write(true).open(file).unwrap().set_modified(date).unwrap();
    settle();
    assert_eq!(repo.findings(&["--rule", "boundary-leak"]), ["violation boundary-leak data/store.py:1"]);
}

#[test]
fn a_changed_config_is_seen() {
    let repo =
        Repo::new(&[("app/quote.py", "def price():\n    phoney_price = 12.5\n    return {'price': phoney_price}\n")]);
    let mut seen = vec![repo.run(SCAN)];
    let words = "[vocabulary]\nfake-words = ['phoney']\n";
    for config in [words.to_owned(), format!("fakes = ['app']\n{words}")] {
        repo.write("auditscan.toml", config);
        let run = repo.run(SCAN);
        assert_eq!(run, uncached(&repo));
        assert_ne!(seen.last().unwrap().json()["findings"], run.json()["findings"]);
        seen.push(run);
    }
}

#[test]
fn a_damaged_or_foreign_pack_costs_only_time() {
    let (repo, other) = (varied(), Repo::new(&[("data/store.py", "x = 1\n")]));
    let cold = repo.run(SCAN);
    other.run(SCAN);
    let (pack, foreign) = (only_pack(&repo), fs::read(only_pack(&other)).unwrap());
    let sound = fs::read(&pack).unwrap();
    let mut flipped = sound.clone();
    flipped[sound.len() / 2] ^= 1;
    for bytes in [flipped, sound[..sound.len() / 2].to_vec(), Vec::new(), b"junk".to_vec(), foreign] {
        fs::write(&pack, bytes).unwrap();
        assert_eq!(repo.run(SCAN), cold);
    }
    fs::remove_file(&pack).unwrap();
    fs::create_dir(&pack).unwrap();
    assert_eq!(repo.run(SCAN), cold);
}

#[test]
fn a_folder_that_cannot_be_written_costs_only_time() {
    let repo = varied();
    let blocked = repo.cache().join("file");
    fs::write(&blocked, "").unwrap();
    assert_eq!(Run::of(repo.command(SCAN).env("AUDITSCAN_CACHE_DIR", blocked)), uncached(&repo));
}

#[test]
fn runs_can_share_the_cache_at_once() {
    let repo = varied();
    let cold = uncached(&repo);
    std::thread::scope(|threads| {
        for _ in 0..6 {
            threads.spawn(|| (0..3).for_each(|_| assert_eq!(repo.run(SCAN), cold)));
        }
    });
    only_pack(&repo);
}

#[test]
fn what_is_kept_of_documents_follows_their_text_and_the_code() {
    let stub = |name: &str| format!("def {name}():\n    raise NotImplementedError\n");
    let repo = Repo::new(&[("pay.py", &stub("send_refund")), ("README.md", "- [x] `send_refund`\n- [x] `add_tax`\n")]);
    let ticked = || {
        let findings = repo.findings(&["--rule", "overstated-maturity"]);
        assert_eq!(repo.findings(&["--rule", "overstated-maturity"]), findings);
        findings.iter().filter_map(|finding| finding.split_once("README.md:")?.1.parse().ok()).collect::<Vec<u32>>()
    };
    settle();
    assert_eq!(ticked(), [1]);
    repo.write("pay.py", stub("add_tax"));
    assert_eq!(ticked(), [2]);
    repo.write("README.md", "- [x] `add_tax`\n- [x] `send_refund`\n");
    assert_eq!(ticked(), [1]);
}
