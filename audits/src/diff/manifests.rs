//! The packages that a manifest asks a registry for.

use std::sync::LazyLock;

use auditscan_engine::paths;
use regex::Regex;
use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Package {
    pub(crate) registry: &'static str,
    pub(crate) name: String,
    /// As written; empty when any version will do.
    pub(crate) version: String,
    pub(crate) is_for_development: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Manifest {
    Cargo,
    Npm,
    Composer,
    Pyproject,
    Requirements { is_for_development: bool },
    Setup,
    GoModule,
    Gemfile,
}

impl Manifest {
    pub(super) fn of(path: &str) -> Option<Self> {
        let lower = path.to_ascii_lowercase();
        let name = paths::file_name(&lower);
        let lists_requirements =
            name.contains("requirements") || paths::file_name(paths::parent(&lower)) == "requirements";
        Some(match name {
            "cargo.toml" => Self::Cargo,
            "package.json" => Self::Npm,
            "composer.json" => Self::Composer,
            "pyproject.toml" | "pipfile" => Self::Pyproject,
            "setup.py" | "setup.cfg" => Self::Setup,
            "go.mod" => Self::GoModule,
            "gemfile" => Self::Gemfile,
            _ if lists_requirements && (name.ends_with(".txt") || name.ends_with(".in")) => {
                Self::Requirements { is_for_development: is_development_group(name) }
            }
            _ => return None,
        })
    }

    /// `None` when the text cannot be parsed.
    pub(super) fn packages(self, text: &str) -> Option<Vec<Package>> {
        let json = || serde_json::from_str::<Value>(text).ok();
        let toml = || toml::from_str::<Value>(text).ok();
        Some(match self {
            Self::Cargo => {
                let root = toml()?;
                let holders = [&root, &root["workspace"]].into_iter().chain(members(&root["target"]).map(|(_, it)| it));
                let names = ["dependencies", "build-dependencies", "dev-dependencies"];
                holders.flat_map(|holder| tables("crates.io", holder, &names)).collect()
            }
            Self::Npm => {
                let names = ["dependencies", "optionalDependencies", "peerDependencies", "devDependencies"];
                tables("npm", &json()?, &names)
            }
            Self::Composer => tables("Packagist", &json()?, &["require", "require-dev"]),
            Self::Pyproject => pyproject(&toml()?),
            Self::Requirements { is_for_development } => {
                text.lines().filter_map(|line| requirement(line, is_for_development)).collect()
            }
            Self::Setup => setup(text),
            Self::GoModule => go_module(text),
            Self::Gemfile => {
                static GEM: LazyLock<Regex> = LazyLock::new(|| {
                    Regex::new(r#"(?m)^\s*gem\s+["']([^"']+)["'](?:\s*,\s*["']([^"']+))?"#).expect("a valid pattern")
                });
                let gem = |found: regex::Captures| {
                    package("RubyGems", &found[1], found.get(2).map_or("", |version| version.as_str()), false)
                };
                GEM.captures_iter(text).map(gem).collect()
            }
        })
    }
}

fn package(registry: &'static str, name: &str, version: &str, is_for_development: bool) -> Package {
    Package { registry, name: name.to_owned(), version: version.trim().to_owned(), is_for_development }
}

fn members(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

fn is_development_group(name: &str) -> bool {
    ["dev", "test", "lint", "doc", "typing"].iter().any(|word| name.contains(word))
}

fn tables(registry: &'static str, holder: &Value, names: &[&str]) -> Vec<Package> {
    names.iter().flat_map(|name| table(registry, &holder[name], is_development_group(name))).collect()
}

/// A table from names to versions or details. Paths and workspace members are the project's own.
fn table(registry: &'static str, entries: &Value, is_for_development: bool) -> Vec<Package> {
    let read = |(name, details): (&String, &Value)| {
        let version = [details, &details["version"], &details["git"]].into_iter().find_map(Value::as_str);
        let version = version.unwrap_or_default();
        let is_own = details.get("path").or(details.get("workspace")).is_some()
            || ["workspace:", "file:", "link:"].iter().any(|scheme| version.starts_with(scheme))
            || matches!(name.as_str(), "python" | "php");
        (!is_own).then(|| package(registry, details["package"].as_str().unwrap_or(name), version, is_for_development))
    };
    members(entries).filter_map(read).collect()
}

fn pyproject(root: &Value) -> Vec<Package> {
    let (project, poetry) = (&root["project"], &root["tool"]["poetry"]);
    let mut lists = vec![(&project["dependencies"], false), (&root["tool"]["uv"]["dev-dependencies"], true)];
    lists.extend(members(&project["optional-dependencies"]).map(|(extra, list)| (list, is_development_group(extra))));
    lists.extend(members(&root["dependency-groups"]).map(|(_, list)| (list, true)));
    let mut packages = tables("PyPI", poetry, &["dependencies", "dev-dependencies"]);
    packages.extend(tables("PyPI", root, &["packages", "dev-packages"]));
    packages.extend(members(&poetry["group"]).flat_map(|(_, group)| table("PyPI", &group["dependencies"], true)));
    for (list, is_for_development) in lists {
        let lines = list.as_array().into_iter().flatten().filter_map(Value::as_str);
        packages.extend(lines.filter_map(|line| requirement(line, is_for_development)));
    }
    packages
}

fn requirement(line: &str, is_for_development: bool) -> Option<Package> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*([<>=!~(@][^;#\\]*)?(?:[;#\\]|$)")
            .expect("a valid pattern")
    });
    if let Some((address, name)) = line.split_once("#egg=") {
        return Some(package("PyPI", name.trim(), address.trim_start_matches("-e"), is_for_development));
    }
    let found = LINE.captures(line)?;
    Some(package("PyPI", &found[1], found.get(2).map_or("", |version| version.as_str()), is_for_development))
}

/// `install_requires` as a Python list, or as the indented lines of `setup.cfg`.
fn setup(text: &str) -> Vec<Package> {
    static LIST: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"install_requires\s*=(?:\s*\[((?:"[^"]*"|'[^']*'|[^\]])*)\]|((?:[ \t]*\r?\n[ \t]+\S.*)+))"#)
            .expect("a valid pattern")
    });
    let Some(found) = LIST.captures(text) else { return Vec::new() };
    let lines: Vec<&str> = match found.get(1) {
        Some(list) => list.as_str().split(['"', '\'']).skip(1).step_by(2).collect(),
        None => found[2].lines().collect(),
    };
    lines.into_iter().filter_map(|line| requirement(line, false)).collect()
}

fn go_module(text: &str) -> Vec<Package> {
    let (mut packages, mut in_block) = (Vec::new(), false);
    for line in text.lines().filter(|line| !line.contains("// indirect")) {
        match line.split("//").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().as_slice() {
            ["require", "("] | ["require("] => in_block = true,
            [")"] => in_block = false,
            ["require", name, version] => packages.push(package("Go", name, version, false)),
            [name, version] if in_block => packages.push(package("Go", name, version, false)),
            _ => {}
        }
    }
    packages
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str, text: &str) -> String {
        let describe =
            |it: &Package| format!("{}{} {}", if it.is_for_development { "dev:" } else { "" }, it.name, it.version);
        Manifest::of(path).unwrap().packages(text).unwrap().iter().map(describe).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn reads_each_kind_of_manifest() {
        let cargo = "[dependencies]\nown = { path = 'own' }\nweb = { package = 'axum', version = '0.8' }\n\
                     [target.'cfg(unix)'.dev-dependencies]\nlibc = '0.2'";
        assert_eq!(read("Cargo.toml", cargo), "axum 0.8|dev:libc 0.2");
        let npm = r#"{"dependencies": {"ky": "^1", "ui": "workspace:*"}, "devDependencies": {"vite": "5"}}"#;
        assert_eq!(read("web/package.json", npm), "ky ^1|dev:vite 5");
        let project =
            "[project]\ndependencies = ['httpx[http2]>=0.27; os_name == \"nt\"']\n[dependency-groups]\nx = ['ruff']";
        assert_eq!(read("pyproject.toml", project), "httpx >=0.27|dev:ruff ");
        assert_eq!(read("requirements/dev.txt", "# tools\r\n-r base.txt\r\nmypy==1.2 # types\r\n"), "dev:mypy ==1.2");
        assert_eq!(read("setup.py", "setup(install_requires=['a[x]>=1', \"b\"], name='c')"), "a >=1|b ");
        assert_eq!(read("setup.cfg", "[options]\ninstall_requires =\n    a>=1\n    b\nzip_safe = no"), "a >=1|b ");
        let module =
            "module m\nrequire (\n\ta.io/b v1.0.0\n\ta.io/c v2.0.0 // indirect\n)\nexclude (\n\ta.io/d v1.0.0\n)";
        assert_eq!(read("go.mod", module), "a.io/b v1.0.0");
    }
}
