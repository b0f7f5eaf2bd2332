//! In a whole application, made-up data is a violation only where it is seen to run and nothing may disclose it.

use crate::support::{Repo, items};

const UNSEEN: &str = "No entry point of the program is seen to reach this code.";
const ROWS: &str = "const MOCK_HIVES = [{ id: 'B-17', total: 41, price: 9.5 }];\n";
const MAIN: (&str, &str) = ("src/main.tsx", "import App from './App';\nrender(<App />);\n");

/// The status and the message of the one finding.
fn finding(files: &[(&str, &str)]) -> (String, String) {
    let report = Repo::application(files).json(&["scan", "--rule", "escaped-fakery"]);
    let [finding] = items(&report["findings"]) else { panic!("one finding was expected: {files:?}: {report}") };
    (finding["status"].as_str().unwrap().to_owned(), finding["message"].as_str().unwrap().to_owned())
}

fn assert_runs(runs: bool, files: &[(&str, &str)]) {
    let (status, message) = finding(files);
    assert_eq!(
        (status == "violation", message.contains(UNSEEN), message.contains("would")),
        (runs, !runs, !runs),
        "{files:?}: {message}"
    );
}

fn app(imports: &str, content: &str) -> String {
    format!("{imports}\nexport default function App() {{\n  return <main>{content}</main>;\n}}\n")
}

fn hives() -> String {
    format!("{ROWS}export function Hives() {{\n  return <p>{{MOCK_HIVES[0].total}}</p>;\n}}\n")
}

#[test]
fn a_component_runs_when_a_chain_of_uses_leads_to_it() {
    let yard = "import { Hives } from './Hives';\nexport const Yard = () => <Hives />;\n";
    for (content, runs) in [("<Yard />", true), ("", false)] {
        let app = app("import { Yard } from './Yard';", content);
        assert_runs(runs, &[MAIN, ("src/App.tsx", &app), ("src/Yard.tsx", yard), ("src/Hives.tsx", &hives())]);
    }
}

#[test]
fn a_lazy_import_or_a_renaming_barrel_is_a_use() {
    let page = hives().replace("export function", "export default function");
    let lazy = app("const Page = lazy(() => import('./Hives'));", "<Page />");
    assert_runs(true, &[MAIN, ("src/App.tsx", &lazy), ("src/Hives.tsx", &page)]);
    let renamed = app("import { Apiary } from './parts';", "<Apiary />");
    let barrel = ("src/parts.ts", "export { Hives as Apiary } from './Hives';\n");
    assert_runs(true, &[MAIN, ("src/App.tsx", &renamed), barrel, ("src/Hives.tsx", &hives())]);
}

#[test]
fn the_use_of_a_namesake_is_none() {
    let old = format!("{ROWS}export const size = 3;\nexport function count() {{\n  return MOCK_HIVES;\n}}\n");
    let new = ("src/new.ts", "export const count = () => fetch('/hives');\n");
    for (home, runs) in [("old", true), ("new", false)] {
        let imports = format!("import {{ size }} from './old';\nimport {{ count }} from './{home}';");
        let app = app(&imports, "{size}{!count()}");
        assert_runs(runs, &[MAIN, ("src/App.tsx", &app), ("src/old.ts", &old), new]);
    }
}

const SCALE: (&str, &str) = (
    "farm/scale.py",
    "MOCK_LOAD = {'total': 41, 'price': 9.5}\nUNIT = 'kg'\n\n\nclass Scale:\n    def read(self):\n        return MOCK_LOAD\n",
);

#[test]
fn a_method_runs_only_when_its_class_is_made() {
    for (device, runs) in [("Scale()", true), ("open(UNIT)", false)] {
        let main = format!("from farm.scale import UNIT, Scale\n\nif not {device}.read():\n    exit(1)\n");
        assert_runs(runs, &[SCALE, ("main.py", &main)]);
    }
}

#[test]
fn a_long_web_of_classes_is_searched_only_so_far() {
    let class =
        |at: usize| format!("class Link{at}:\n    def __init__(self):\n        Link{}(), Link{}()\n", at + 1, at + 2);
    let web: String = (0..5000).map(class).collect();
    let main = format!(
        "from farm.scale import Scale\n{web}class Link5000:\n    def __init__(self):\n        assert Scale().read()\n"
    );
    assert_runs(true, &[SCALE, ("main.py", &main)]);
}

#[test]
fn a_route_runs_only_when_its_router_is_mounted() {
    let routes = "router = APIRouter()\nMOCK_LOAD = {'total': 41, 'price': 9.5}\n\n\n@router.get('/load')\ndef load():\n    return MOCK_LOAD\n";
    let mounted = "from farm.loads import router\n\nFastAPI().include_router(router)\n";
    for (main, runs) in [(mounted, true), ("FastAPI().run()\n", false)] {
        assert_runs(runs, &[("farm/loads.py", routes), ("main.py", main)]);
    }
}

#[test]
fn a_spare_route_file_has_no_address() {
    let route = format!("{ROWS}export function GET() {{\n  return Response.json(MOCK_HIVES);\n}}\n");
    assert_runs(true, &[("app/api/hives/route.ts", &route)]);
    assert_runs(false, &[("app/api/hives/route.simple.ts", &route)]);
}

#[test]
fn a_table_that_only_its_file_calls_mock_may_be_real() {
    let app = app("import { breeds } from './mockData';", "{breeds[0].name}");
    let table = "export const breeds = [{ name: 'Buckfast', frames: 10 }, { name: 'Carniolan', frames: 12 }];\n";
    let files = [MAIN, ("src/App.tsx", &app), ("src/mockData.ts", table)];
    assert_eq!(finding(&files).0, "advisory");
    assert_eq!(Repo::new(&files).json(&["scan", "--rule", "escaped-fakery"])["findings"][0]["status"], "needs-review");
}

#[test]
fn a_rust_file_runs_only_when_a_module_line_declares_it() {
    let manifest = ("Cargo.toml", "[package]\nname = \"farm\"\nversion = \"0.1.0\"\n");
    let scale =
        "const MOCK_LOAD: Load = Load { total: 41, price: 9.5 };\n\npub fn weigh() -> Load {\n    MOCK_LOAD\n}\n";
    for (declaration, runs) in [("mod scale;", true), ("// mod scale;", false)] {
        let main = format!("{declaration}\n\nfn main() {{\n    assert!(scale::weigh().total > 0);\n}}\n");
        assert_runs(runs, &[manifest, ("src/scale.rs", scale), ("src/main.rs", &main)]);
    }
}

#[test]
fn code_after_a_return_and_a_copy_of_the_sources_are_advisory() {
    let route = "MOCK_LOAD = {'total': 41, 'price': 9.5}\n\n\n@app.get('/load')\ndef load():\n    return MOCK_LOAD\n";
    let left_over = route.replace("    return", "    return scale.read()\n    return");
    for (file, status) in [
        (("main.py", route), "violation"),
        (("main.py", &left_over), "advisory"),
        (("src.backup/main.py", route), "advisory"),
    ] {
        assert_eq!(finding(&[file]).0, status, "{file:?}");
    }
}

#[test]
fn a_notice_in_the_frame_or_the_file_leaves_it_for_review() {
    let imports = "import { Hives } from './Hives';\nimport { Navbar } from './Navbar';";
    let (app, plain) = (app(imports, "<Navbar /><Hives />"), hives());
    let bar = |text: &str| format!("export const Navbar = () => <nav>{text}</nav>;\n");
    let warning = |call: &str| format!("{plain}export const warn = () => {call}('Offline, using demo data');\n");
    for (bar, hives, status) in [
        (bar("Apiary"), plain.clone(), "violation"),
        (bar("Demo environment"), plain.clone(), "needs-review"),
        (bar("Apiary"), warning("show"), "needs-review"),
        (bar("Apiary"), warning("show").replace("MOCK_", "SAMPLE_"), "advisory"),
        (bar("Apiary"), warning("console.warn"), "violation"),
    ] {
        let other = ("admin/src/Header.tsx", "render(<h1>Demo environment</h1>);\n");
        let files = [MAIN, other, ("src/App.tsx", &app), ("src/Navbar.tsx", &bar), ("src/Hives.tsx", &hives)];
        assert_eq!(finding(&files).0, status, "{bar}{hives}");
    }
}

#[test]
fn a_stamp_over_one_random_field_is_for_review() {
    let route = "@app.get('/hive')\ndef hive(row):\n    return {'name': row.name, 'score': random.uniform(1, 9), 'source': 'live'}\n";
    let files = [("main.py", route)];
    for (repo, status) in [(Repo::new(&files), "violation"), (Repo::application(&files), "needs-review")] {
        assert_eq!(repo.json(&["scan", "--rule", "laundered-uncertainty"])["findings"][0]["status"], status);
    }
}

#[test]
fn what_real_applications_also_hold_is_for_review() {
    let app = app("import { Hives } from './Hives';", "<Hives />");
    let catalogue = hives().replace("total: 41, price: 9.5", "breed: 'Buckfast', frames: 10, supers: 3");
    let hook = format!(
        "{ROWS}function useHives() {{\n  const [rows, setRows] = useState();\n  useEffect(() => {{ setRows(MOCK_HIVES); }});\n  \
         return !rows;\n}}\nexport const Hives = () => <p>{{useHives()}}</p>;\n"
    );
    let stored = format!(
        "{ROWS}export function Hives() {{\n  localStorage.setItem('hives', MOCK_HIVES);\n  return <p />;\n}}\n"
    );
    let staged = "const VISITS = [{ by: 'Ann', when: '5 mins ago' }, { by: 'Bo', when: '2 hours ago' }];\n\
                  export const Hives = () => <p>{VISITS.map((visit) => visit.when)}</p>;\n";
    let default = "export function Hives({ hive }) {\n  // Mock data for now\n  const spare = { total: 41, price: 9.5 };\n  \
                   const shown = hive || spare;\n  return <p>{shown.total}</p>;\n}\n";
    let marked = hives() + "export const quality = (isLive) => (isLive ? 'live' : 'mock');\n";
    for hives in [&catalogue, &hook, &stored, staged, default, &marked] {
        let files = [MAIN, ("src/App.tsx", &app), ("src/Hives.tsx", hives)];
        assert_eq!(finding(&files).0, "needs-review", "{hives}");
        let alone = Repo::new(&files).json(&["scan", "--rule", "escaped-fakery"]);
        assert_eq!(alone["findings"][0]["status"], "violation", "{hives}");
    }
}
