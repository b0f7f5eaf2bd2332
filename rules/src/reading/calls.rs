//! What a call does, by its name.

use auditscan_engine::FileView;
use auditscan_engine::outputs::words::STORAGE_VERBS;
use auditscan_engine::vocabulary::Table;
use auditscan_grammars::{Flags, Kind, Node, Span};

pub(crate) static LOGGERS: Table = Table::new(
    "loggers",
    "Objects and functions that write to a log.",
    "log logger logging console tracing slog klog glog zap logrus warnings",
);
pub(crate) static NOTICES: Table = Table::new(
    "notices",
    "Objects and functions that show a message to the user.",
    "toast alert notify notification notifications snackbar flash swal show_success show_toast add_toast set_success set_message show_message",
);
pub(crate) static PURE_CALLS: Table = Table::new(
    "pure-calls",
    "Calls that only compute a value.",
    "len str int float bool list dict set tuple range enumerate zip sorted sum min max abs round floor ceil format \
     sprintf sprint errorf join split strip trim lower upper to_lower to_upper to_lower_case to_upper_case replace slice \
     substring substr contains includes starts_with ends_with has_prefix isinstance now utcnow today utc time date \
     datetime timedelta isoformat strftime timestamp to_iso_string to_rfc unix unix_nano since elapsed uuid new_v \
     random_uuid random to_string string to_owned into clone from ok some err vec json stringify dumps keys values items \
     is_empty as_str as_ref to_fixed number parse_int parse_float make new default from_millis from_secs duration resolve \
     promise hex test is_match iter map filter collect unwrap_or pad_start get sin cos sqrt pow add_date",
);

pub fn is_log(file: &FileView, call: Node) -> bool {
    if !call.is(Kind::Call) {
        return false;
    }
    let segments = call.segments();
    let name = segments.last().copied().unwrap_or_default();
    let is_level = ["debug", "info", "warn", "warning", "error", "trace"].iter().any(|l| name.eq_ignore_ascii_case(l));
    let is_maths = matches!(segments.first(), Some(&("Math" | "math" | "np" | "numpy")));
    // `warnings.push(…)` fills a list that somebody gets.
    let is_list = matches!(name, "push" | "append") && segments.contains(&"warnings");
    call.has(Flags::MACRO) && is_level
        || !is_maths
            && !is_list
            && segments.iter().enumerate().any(|(at, part)| match segments.len() - at {
                1 => {
                    file.words.starts(&LOGGERS, part)
                        && !["in", "out"].iter().any(|end| part.to_lowercase().ends_with(end))
                }
                _ => file.words.is(&LOGGERS, part) || part.ends_with("ogger"),
            })
}

pub fn is_print(call: Node) -> bool {
    let name = call.last_name().to_ascii_lowercase();
    // `window.print()` goes to a printer or a PDF.
    call.is(Kind::Call)
        && call.receiver().is_none_or(|receiver| receiver.text() != "window")
        && (name.starts_with("print_")
            || matches!(
                name.trim_start_matches(['e', 'f']),
                "print" | "println" | "printf" | "cho" | "secho" | "pprint"
            ))
}

pub(crate) fn is_awaited(call: Node) -> bool {
    let before = call.model().slice(Span { start: 0, end: call.span().start });
    call.is(Kind::Call) && before.trim_end().ends_with("await")
}

pub fn is_sleep(call: Node) -> bool {
    call.is(Kind::Call)
        && match call.last_name() {
            "sleep" | "Sleep" => true,
            // Celery's `task.delay(…)` starts the work.
            "delay" => {
                call.receiver().is_none() || call.model().language.family() != auditscan_grammars::Family::Python
            }
            "setTimeout" => call.arguments().next().is_some_and(|wake| wake.is(Kind::Name)) && is_in_promise(call),
            _ => false,
        }
}

fn is_in_promise(call: Node) -> bool {
    call.enclosing(Kind::Function).and_then(Node::parent).is_some_and(|holder| holder.last_name() == "Promise")
}

/// It builds a value and touches nothing else.
pub(crate) fn is_pure(file: &FileView, call: Node) -> bool {
    let name = call.last_name();
    let is_lookup = name.eq_ignore_ascii_case("get");
    let is_fetch =
        is_lookup && (call.arguments().next().and_then(Node::constant_string)).is_none_or(|key| key.contains('/'));
    let is_mutation = name.eq_ignore_ascii_case("set") && call.receiver().is_some();
    constructs(file, call) || file.words.is(&PURE_CALLS, name) && !is_fetch && !is_mutation
}

pub(crate) fn constructs(file: &FileView, call: Node) -> bool {
    call.has(Flags::CONSTRUCTS)
        || file.family() != auditscan_grammars::Family::Go
            && call.last_name().starts_with(char::is_uppercase)
            && !is_awaited(call)
}

/// It reads the clock, or makes a span of time or a fresh id.
pub(crate) fn is_clock(call: Node) -> bool {
    const CLOCKS: [&str; 12] = [
        "now",
        "Now",
        "utcnow",
        "today",
        "Date",
        "timedelta",
        "Duration",
        "time",
        "uuid4",
        "new_v4",
        "uuid",
        "perf_counter",
    ];
    call.is(Kind::Call) && call.segments().iter().any(|part| CLOCKS.contains(part))
}

/// It draws a random number. Picking from, or shuffling, given items does not count.
pub(crate) fn is_random(call: Node) -> bool {
    const DRAWS: [&str; 20] = [
        "random",
        "uniform",
        "randint",
        "randrange",
        "gauss",
        "normalvariate",
        "normal",
        "rand",
        "randn",
        "triangular",
        "Intn",
        "IntN",
        "Int63n",
        "Int31n",
        "Float64",
        "Float32",
        "NormFloat64",
        "gen",
        "gen_range",
        "random_range",
    ];
    if !call.is(Kind::Call) {
        return false;
    }
    if !DRAWS.contains(&call.last_name()) {
        // Its draws are named after their types.
        return call.text().strip_prefix("fastrand::").is_some_and(|rest| rest.starts_with(['u', 'i', 'f']))
            && call.segments().len() == 2;
    }
    let is_generator = |part: &&str| matches!(*part, "Math" | "random" | "rand" | "fastrand") || part.ends_with("rng");
    match call.segments().as_slice() {
        [only] => call.model().imports.iter().any(|import| import.local == *only && import.module.ends_with("random")),
        [holders @ .., _] => holders.iter().any(is_generator),
        [] => false,
    }
}

/// It shows the user a message.
pub(crate) fn is_notice(file: &FileView, call: Node) -> bool {
    let is_script = file.family() == auditscan_grammars::Family::Script;
    // `prisma.alert.delete(…)` works on a table of alerts.
    let is_storage = || {
        (call.segments().len() > 2 || is_awaited(call)) && file.words.starts(&STORAGE_VERBS, call.last_name())
            || is_awaited(call) && call.last_name() == "destroy"
    };
    let is_named_so = || match call.segments().as_slice() {
        // Django's.
        ["messages", "success"] => true,
        path => path.iter().take(2).any(|part| file.words.is(&NOTICES, part) && (is_script || *part == "flash")),
    };
    call.is(Kind::Call) && is_named_so() && !is_storage() && call.last_name() != "unshift"
}

/// React's `setRows(…)` and `this.setState(…)`.
pub(crate) fn sets_ui_state(file: &FileView, call: Node) -> bool {
    let name = call.last_name();
    name.strip_prefix("set").is_some_and(|rest| rest.starts_with(char::is_uppercase))
        && file.family() == auditscan_grammars::Family::Script
        && call.receiver().is_none_or(|_| name == "setState")
        && !matches!(name, "setTimeout" | "setInterval")
}
