//! The dated runs of a bare range.

use super::*;

#[test]
fn each_run_has_its_own_folder_with_the_same_ids() {
    let upload = Upload::new();
    let repo = &upload.repo;
    let first = audit(repo, &["HEAD~2..HEAD"]);
    assert_eq!(first["change_id"], format!("range:{}", upload.range()));
    let path = first["path"].as_str().unwrap();
    let bytes = repo.read(path);
    assert_conforms(&serde_json::from_str(&bytes).unwrap());

    let same_second = audit(repo, &[&upload.range()]);
    assert_eq!(same_second["path"], path.replace("/choices.json", "-2/choices.json"));
    let mut command = repo.command(&["choices", &upload.range(), "--format", "json"]);
    let later = Run::of(command.env("SOURCE_DATE_EPOCH", "1767229261")).json();
    let folder = format!("openspec/choices/2026-01-01-010101-{:.7}", upload.head);
    for kind in ["json", "md"] {
        assert_eq!(
            repo.read(&format!("openspec/choices/latest.{kind}")),
            repo.read(&format!("{folder}/choices.{kind}"))
        );
    }
    assert_eq!(repo.read(path), bytes);
    assert_eq!(column(&first, "choice"), ["Set `timeout` to `45`"]);
    assert_eq!(column(&later, "stable_id"), column(&first, "stable_id"));
}

#[test]
fn the_oldest_runs_beyond_thirty_move_to_the_archive() {
    let upload = Upload::new();
    // All are dated after the new run, which stays nevertheless. `-2` is older than `-10`.
    let names = (2..=32).map(|attempt| format!("2027-01-01-000000-abcdef0-{attempt}"));
    for name in names.chain(["notes".to_owned()]) {
        upload.repo.write(&format!("openspec/choices/{name}/choices.json"), &name);
    }
    let result = audit(&upload.repo, &[&upload.range()]);
    let archived = snapshot(&upload.repo).into_keys().filter(|path| path.starts_with("openspec/choices/archive/"));
    let expected = [2, 3].map(|it| format!("openspec/choices/archive/2027-01-01-000000-abcdef0-{it}/choices.json"));
    assert_eq!(archived.collect::<Vec<_>>(), expected);
    assert!(upload.repo.path(result["path"].as_str().unwrap()).is_file());
}

#[test]
fn an_archived_name_is_not_used_again_and_a_failed_copy_only_warns() {
    let upload = Upload::new();
    let name = format!("2026-01-01-000000-{:.7}", upload.head);
    upload.repo.write(&format!("openspec/choices/archive/{name}/choices.json"), "");
    upload.repo.write("openspec/choices/latest.md/in-the-way", "");
    let run = upload.repo.run(&["choices", &upload.range(), "--format", "json"]);
    assert_warns(&run, "latest.md");
    assert_eq!(run.json()["ok"], true);
    assert_eq!(run.json()["path"], format!("openspec/choices/{name}-2/choices.json"));
}

#[test]
fn three_dots_start_where_the_branch_left() {
    let upload = Upload::new();
    upload.repo.git(&["checkout", "-q", "-b", "other", &upload.base]);
    upload.repo.write("src/other.py", "MAX_SIZE = 9\n");
    let other = upload.repo.commit("Other");
    let result = audit(&upload.repo, &["other...main"]);
    assert_eq!(result["audited_range"], json!({"base_sha": upload.base, "head_sha": upload.head}));
    assert!(result["path"].as_str().unwrap().contains(&other[..7]));
}
