//! Versions that a project gives to all that it serves or stores.

use auditscan_engine::config::Quality;
use auditscan_engine::vocabulary::{is_listed, words};
use auditscan_engine::{SourceFile, paths};
use auditscan_grammars::{Flags, Kind, Node, Role};

use crate::reading::files::Files;

/// Calls that say where routes lie.
const MOUNTS: &str = "include_router APIRouter Blueprint register_blueprint mount use route register basePath \
    setGlobalPrefix Controller path Group Route PathPrefix HandleFunc nest scope";

/// What the versions on envelopes and stores are of.
const FORMAT_VERSIONS: [&str; 4] = ["schema", "contract", "format", "engine"];

pub(super) struct Versioning {
    /// Its routes lie under a prefix such as `/api/v1`, or its responses have a version header.
    pub(super) of_routes: bool,
    /// It has an OpenAPI file, or stamps the version of a format, perhaps on an envelope that cannot be followed.
    pub(super) of_formats: bool,
}

impl Versioning {
    pub(super) fn of(files: &Files) -> Self {
        let spellings = |about: &str| {
            let capital = about[..1].to_uppercase() + &about[1..];
            let snake = format!("{about}_version");
            [snake.to_uppercase(), snake, format!("{about}Version"), format!("{capital}Version")]
        };
        let mut names = FORMAT_VERSIONS.into_iter().flat_map(spellings);
        // Inside a layer that declares contracts, a version belongs to one output and covers no other.
        let declares =
            |file: &SourceFile| files.project.layer(file).is_some_and(|it| it.outputs.contains(&Quality::Contract));
        let outside = files.project.files().iter().filter(|file| file.is_production() && !declares(file));
        let is_specification = |path: &str| matches!(paths::stem(path), "openapi" | "swagger");
        Self {
            of_routes: files.project.is_used("enableVersioning") || has_versioned_routes(files),
            of_formats: names.any(|name| outside.clone().any(|file| file.facts().mentions.contains(&name)))
                || files.project.paths().any(is_specification),
        }
    }
}

fn has_versioned_routes(files: &Files) -> bool {
    let project = files.project;
    let may_version = |file: &&SourceFile| {
        project.text(&file.path).is_some_and(|text| {
            text.split(['/', '"', '\'']).any(is_version) || text.to_lowercase().contains("x-api-version")
        })
    };
    let production = || project.files().iter().filter(|file| file.is_production() && file.family.is_some());
    production().any(|file| file.path.split('/').collect::<Vec<_>>().windows(2).any(is_routes_folder))
        || production().filter(may_version).filter_map(|file| files.open(file, 0)).any(|root| {
            root.view.model.nodes_of(Kind::Text).any(|text| !text.has(Flags::TEST) && versions_routes(text))
        })
}

fn is_version(part: &str) -> bool {
    part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok())
}

fn is_routes_folder(pair: &[&str]) -> bool {
    matches!(pair[0], "api" | "routes" | "routers" | "controllers" | "handlers") && is_version(pair[1])
}

fn versions_routes(text: Node) -> bool {
    let said = text.string().unwrap_or_default();
    let is_mount = |holder: Node| match holder.kind() {
        Kind::Decorator => true,
        Kind::Pair => holder.key().is_some_and(|key| key.ends_with("prefix")),
        Kind::Call => {
            let name = holder.last_name();
            is_listed(MOUNTS, name)
                || matches!(name, "GET" | "POST")
                || holder.arguments().any(|it| it.is(Kind::Function))
        }
        Kind::Assign | Kind::Member => holder.value() == Some(text),
        _ => false,
    };
    // `API_VERSION = "v1"`, of which the prefix is made.
    let is_named_so =
        || text.lineage().take(3).filter_map(Node::name).any(|name| words(name)[..] == ["api", "version"]);
    let is_prefix = !said.contains(':') && said.contains('/') && said.split('/').any(is_version);
    said.eq_ignore_ascii_case("x-api-version")
        || is_prefix && text.lineage().take(4).any(is_mount)
        || is_version(said) && is_named_so()
}

pub(super) fn names_version(part: Node) -> bool {
    (part.is(Kind::Name) || part.role() == Role::Key)
        && words(part.last_name()).last().is_some_and(|it| it == "version")
}
