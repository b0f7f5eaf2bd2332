//! Damaged copies of each kind of file, through the binary. A few rounds each, unless a time is asked for.

use fastrand::Rng;

use super::mutate::damaged;
use super::samples::{self, Sample};
use super::{random, restore, rounds, snapshot, survive};

const USUAL_ROUNDS: usize = 20;
/// Some samples are drawn from the corpus, so a new one is taken this often.
const ROUNDS_A_SAMPLE: usize = 10;

fn fuzz(take: fn(&mut Rng) -> Sample) {
    let (mut random, mut rounds, mut done) = (random(), rounds(USUAL_ROUNDS).peekable(), 0);
    while rounds.peek().is_some() {
        let Sample { repo, files, commands } = take(&mut random);
        let sound = snapshot(&repo);
        let read: Vec<_> = sound.iter().filter(|(path, _)| files.iter().any(|part| path.contains(part))).collect();
        // A command that refuses the sound sample would never reach the parser.
        for command in commands.iter().filter(|_| done == 0) {
            let run = repo.run(&command.split(' ').collect::<Vec<_>>());
            assert!(run.code < 2 && !run.stderr.contains("WARNING"), "`{command}` refuses the sample: {run:?}");
            restore(&repo, &sound);
        }
        for round in rounds.by_ref().take(ROUNDS_A_SAMPLE) {
            let victims = random.choose_multiple(read.iter(), 1 + round % 3);
            let victims: Vec<_> =
                victims.into_iter().map(|(path, bytes)| (path, damaged(bytes, &mut random))).collect();
            victims.iter().for_each(|(path, bytes)| repo.write(path, bytes));
            let command = commands[round % commands.len()];
            let outcome = survive(repo.command(&[]).args(command.split(' ')));
            restore(&repo, &sound);
            if let Err(fault) = outcome {
                victims.iter().for_each(|(path, bytes)| repo.write(path, bytes));
                let kept = repo.root().to_owned();
                std::mem::forget(repo);
                panic!("round {round}, `auditscan {command}` in {}: {fault}", kept.display());
            }
            done += 1;
        }
    }
    println!("{done} rounds");
}

macro_rules! targets {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            fuzz(samples::$name);
        })*
    };
}

targets! {
    source changes gates manifests config suppressions baseline v4_report batch_results declarations rule_files openspec
    parity vapa choices candidates
}
