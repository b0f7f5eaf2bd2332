//! A message says truly what kind of value a comment admits to.

use crate::support::{Repo, items};

#[test]
fn only_a_constant_is_called_fixed() {
    for (value, called) in [
        ("42.5", "a fixed value"),
        ("20 + random.random() * 30", "a random number"),
        ("100 + host_id * 5", "a made-up value"),
        ("{'cpu': 41, 'memory': 63, 'latency': 120}", "data that is written into the code"),
        ("{'cpu': random.randint(5, 90), 'memory': 63, 'latency': 120}", "data with random numbers in it"),
    ] {
        let source = format!(
            "import random\n\n@app.get('/usage')\ndef cpu_usage(host_id):\n    # Mock data for now\n    return {value}\n"
        );
        let report = Repo::new(&[("api.py", &source)]).json(&["scan", "--rule", "escaped-fakery"]);
        let messages: Vec<_> =
            items(&report["findings"]).iter().filter_map(|found| found["message"].as_str()).collect();
        assert!(matches!(messages[..], [message] if message.contains(called)), "{value}: {messages:?}");
    }
}

#[test]
fn a_value_that_gives_itself_away_is_not_called_unlabelled() {
    for (id, said) in [("demo-1", "Only an id, a name or a phrase in it says so"), ("B-17", "It carries no label")] {
        let source = format!("MOCK_HIVE = {{'id': '{id}', 'bees': 41000}}\n\n\ndef hive():\n    return MOCK_HIVE\n");
        let report = Repo::new(&[("api.py", &source)]).json(&["scan", "--rule", "escaped-fakery"]);
        let message = report["findings"][0]["message"].as_str().unwrap_or_default();
        assert!(message.contains(said), "{id}: {message}");
    }
}

#[test]
fn what_a_table_or_a_framework_calls_is_not_called_unused() {
    let python = |user: &str| ("api.py", format!("MOCK_HIVE = {{'id': 'B-17', 'bees': 41000}}\n{user}\n"));
    let method =
        |class: &str| python(&format!("class {class}(Base):\n    def handle(self):\n        return MOCK_HIVE"));
    let page = |name: &str| {
        let mock = "const MOCK_HIVE = { id: 'B-17', bees: 41000 };";
        ("app/page.ts", format!("{mock}\nexport function {name}() {{\n  return MOCK_HIVE;\n}}\n"))
    };
    for ((path, source), is_unused) in [
        (python("READERS = {'hive': lambda: MOCK_HIVE}"), false),
        (python("hive = lambda: MOCK_HIVE"), true),
        (method("Command"), false),
        (method("Helper"), true),
        (page("generateMetadata"), false),
        (page("describePage"), true),
    ] {
        let report = Repo::new(&[(path, &source)]).json(&["scan", "--rule", "escaped-fakery"]);
        let message = report["findings"][0]["message"].as_str().expect("the mock is reported");
        assert_eq!(message.contains("Nothing in this project uses"), is_unused, "{source}: {message}");
    }
}

#[test]
fn a_check_against_a_fixed_code_is_not_called_one_of_shape() {
    let source = "export const verifyMFA = async (code) => {\n  // Simulate API call\n  if (code !== '123456') {\n    \
                  throw new Error('Invalid code');\n  }\n  return { spare: ['ABCD-1234'] };\n};\n";
    let report = Repo::new(&[("auth.js", source)]).json(&["scan", "--rule", "suppressed-null"]);
    let messages: Vec<_> = items(&report["findings"]).iter().filter_map(|found| found["message"].as_str()).collect();
    assert!(matches!(messages[..], [message] if message.contains("is compared with")), "{messages:?}");
}
