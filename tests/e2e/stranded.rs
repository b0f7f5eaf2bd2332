//! Made-up data in a module that no program loads ranks lower, and its message says so.

use crate::support::{Repo, items};

/// The status of the one fakery finding, among `wired` other modules that an entry point imports.
fn status(language: &str, wired: usize, files: &[(&str, &str)]) -> String {
    let (part, entry, import, body) = match language {
        "py" => ("shop/partN.py", "main.py", "import shop.partN\n", "SIZE = 1\n"),
        "ts" => ("src/partN.ts", "src/main.ts", "import './partN';\n", "export const a = 1;\n"),
        _ => ("partN/a.go", "main.go", "import _ \"shop/partN\"\n", "package part\n"),
    };
    let numbered = |text: &'static str| (0..wired).map(move |number| text.replace('N', &number.to_string()));
    let imports: String = numbered(import).collect();
    let main = if language == "go" { format!("package main\n{imports}func main() {{}}\n") } else { imports };
    let parts: Vec<String> = numbered(part).collect();
    let mut tree = vec![(entry, main.as_str()), ("go.mod", "module shop\n")];
    tree.extend(parts.iter().map(|path| (path.as_str(), body)).chain(files.iter().copied()));
    let report = Repo::new(&tree).json(&["scan", "--rule", "escaped-fakery"]);
    let [finding] = items(&report["findings"]) else { panic!("one finding was expected: {report}") };
    let status = finding["status"].as_str().unwrap().to_owned();
    let is_called_unused = finding["message"].as_str().unwrap().contains("Nothing in this project uses");
    assert_eq!(is_called_unused, status == "needs-review", "{finding}");
    status
}

const PYTHON_STOCK: (&str, &str) = (
    "shop/services/stock.py",
    "MOCK_STOCK = {'id': 'B-17', 'total': 41, 'price': 9.5}\n\n\ndef stock():\n    return MOCK_STOCK\n",
);
const PYTHON_USER: &str = "from shop.services.stock import stock\n\n\ndef show():\n    return not stock()\n";

#[test]
fn a_python_module_is_unused_when_its_only_importer_is() {
    assert_eq!(status("py", 20, &[PYTHON_STOCK, ("shop/services/shelf.py", PYTHON_USER)]), "needs-review");
}

#[test]
fn a_small_tree_shows_nothing_to_be_unused() {
    assert_eq!(status("py", 5, &[PYTHON_STOCK, ("shop/services/shelf.py", PYTHON_USER)]), "violation");
}

#[test]
fn a_module_that_runs_itself_or_is_loaded_by_name_needs_no_importer() {
    let script = format!("{PYTHON_USER}\n\nif __name__ == '__main__':\n    show()\n");
    let task = PYTHON_USER.replace("def show", "@shared_task\ndef show");
    for user in [
        ("shop/services/shelf.py", script.as_str()),
        ("shop/services/shelf.py", task.as_str()),
        ("shop/services/views.py", PYTHON_USER),
        ("shop/commands/shelf.py", PYTHON_USER),
    ] {
        assert_eq!(status("py", 20, &[PYTHON_STOCK, user]), "violation", "{user:?}");
    }
}

#[test]
fn a_script_is_unused_unless_a_route_or_an_unread_template_may_load_it() {
    let stock = (
        "src/lib/stock.ts",
        "const MOCK_STOCK = { id: 'B-17', total: 41, price: 9.5 };\nexport function stock() {\n  return MOCK_STOCK;\n}\n",
    );
    let user = "import { stock } from '../lib/stock';\nexport const has = () => !stock();\n";
    assert_eq!(status("ts", 20, &[stock, ("src/hooks/index.ts", user)]), "needs-review");
    assert_eq!(status("ts", 20, &[stock, ("src/routes/shelf.ts", user)]), "violation");
    assert_eq!(status("ts", 20, &[stock, ("src/hooks/index.ts", user), ("src/Shelf.vue", "")]), "violation");
}

#[test]
fn only_an_internal_go_package_is_unused_for_want_of_importers() {
    let stock = "package stock\n\nvar mockStock = Stock{ID: \"B-17\", Total: 41, Price: 9.5}\n\nfunc Count() Stock {\n\treturn mockStock\n}\n\nvar Has = Count\n";
    assert_eq!(status("go", 20, &[("internal/stock/stock.go", stock)]), "needs-review");
    assert_eq!(status("go", 20, &[("stock/stock.go", stock)]), "violation");
}
