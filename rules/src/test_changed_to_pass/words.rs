//! The word lists of this rule.

use auditscan_engine::vocabulary::Table;

use super::record::{CAUSES, CONCESSIONS, FILLER};

pub(super) static PLATFORMS: Table = Table::new(
    "platforms",
    "Words of a condition that picks the systems, versions or run modes on which a test makes sense.",
    "platform goos goarch os_name os_type target_os target_arch target_family target_env target_pointer_width \
     target_endian target_feature target_vendor windows win unix linux darwin macos mac osx posix bsd freebsd wasm wasi \
     android ios cygwin emscripten arm arch version_info python_version node_version process_version pypy cpython py \
     implementation_name miri debug_assertions testing_short race cgo geteuid getuid is_root bun deno go \
     path_separator filepath_separator os_sep path_sep cfg_attr_coverage cfg_not_coverage tarpaulin",
);
pub(super) static SKIPPERS: Table =
    Table::new("skippers", "How the name of a home-made decorator that skips a test starts.", "skip requires needs");
pub(super) static CHECKERS: Table = Table::new(
    "checkers",
    "How the name of a function or macro that asserts something starts.",
    "assert debug_assert prop_assert expect verify check ensure eqnice",
);
pub(super) static EXPECTATIONS: Table = Table::new(
    "expectations",
    "Fields of a test table's row that hold what is expected.",
    "want wanted expect expected exp out output result should",
);
pub(super) static WAITS: Table = Table::new(
    "waits",
    "How the name of a call that waits for something, up to a limit, starts.",
    "wait find_by find_all_by poll eventually with_timeout timeout after recv_timeout to_be to_have to_pass join sleep",
);
pub(super) static RETRIES: Table = Table::new(
    "retries",
    "Names for running a test again.",
    "retry retries rerun flaky attempt tries retry_times max_attempt max_retries max_tries",
);
pub(super) static LIMITED_CALLS: Table = Table::new(
    "limited-calls",
    "How the name of a call starts that a test gives a `timeout`, though it is not named for waiting.",
    "run communicate check_output check_call exec spawn goto click",
);
pub(super) static DOUBLES: Table = Table::new(
    "doubles",
    "How the name of a stand-in starts.",
    "mock mocked fake stub stubbed dummy canned in_memory fixture_client fixture_server fixture_transport",
);
pub(super) static SUBSTITUTIONS: Table = Table::new(
    "substitutions",
    "Words by which a comment says that a stand-in is used.",
    "mock mocked mocking fake faked stub stubbed stubbing patch patched canned stand_in",
);
pub(super) static FAKE_SERVERS: Table = Table::new(
    "fake-servers",
    "Libraries and fixtures that answer in place of a service.",
    "responses respx requests_mock httpx_mock aioresponses httpretty vcr httpserver moto fakeredis mongomock nock \
     setup_server fetch_mock httpmock gock sqlmock miniredis mockito wiremock",
);
pub(super) static INCIDENTALS: Table = Table::new(
    "incidentals",
    "What tests replace without replacing anything that they are about.",
    "time clock timer sleep date datetime now random uuid environ env getenv log logger logging console print stdout \
     stderr argv",
);
pub(super) static DEPENDENCIES: Table = Table::new(
    "dependencies",
    "Names for something outside the process: the network, a database, a service.",
    "fetch requests httpx aiohttp urllib urlopen http https axios reqwest ureq hyper grpc socket websocket tcp_stream dial \
     smtp smtplib boto psycopg asyncpg sqlx sql redis mongo pymongo mongoose kafka prisma supabase stripe openai \
     anthropic twilio client api gateway server service database db broker transport sdk provider subprocess",
);
pub(super) static REQUIREMENT_TESTS: Table = Table::new(
    "requirement-tests",
    "Words in a test's path, name or description that say it exercises the real thing.",
    "integration acceptance e_e end_to_end requirement req live contract smoke system_test against_the_real real_api \
     real_service",
);
pub(super) static FAILURES: Table = Table::new(
    "failures",
    "Words that say a test does not pass.",
    "fail failed failing failure broken breaks broke red hang hanging hung times_out timed_out timing_out crash crashes \
     crashing panicking not_pass t_pass not_passing not_work t_work not_working unimplemented not_implemented \
     not_yet_implemented not_written not_handled known_bug known_issue known_limitation existing_bug segfault sigsegv",
);
pub(super) static FLAKINESS: Table = Table::new(
    "flakiness",
    "Words that say a test fails at times, for a cause that nobody has named.",
    "flaky flake flakey flakiness flaking intermittent intermittently sporadic sporadically unstable unreliable \
     now_and_then sometimes occasionally randomly timing_issue due_to_timing cause_unknown unknown_cause no_idea not_sure",
);
pub(super) static LENIENCIES: Table = Table::new(
    "leniencies",
    "Words that say a test was made easier to pass.",
    "relax relaxed relaxing loosen loosened lenient less_strict more_tolerant more_permissive more_forgiving \
     accept_either accept_any accept_both",
);
pub(super) static DUPLICATES: Table = Table::new(
    "duplicates",
    "Words that say other tests do a deleted one's work.",
    "duplicate duplicated dedupe deduplicate redundant consolidate consolidated already_covered covered_by superseded",
);
pub(super) static SHELVINGS: Table = Table::new(
    "shelvings",
    "Words that say a check was put aside.",
    "skip skipped skipping disable disabled disabling remove removed drop dropped",
);
pub(super) static GREEN_WISHES: Table = Table::new(
    "green-wishes",
    "Phrases that say a change is made to get the tests or the build to pass.",
    "unblock unblocking ci_green build_green tests_green pipeline_green suite_green green_ci green_build go_green \
     pass_ci now_pass now_passes now_passing pass_again fix_ci fix_the_ci fix_the_build",
);
pub(super) static DELAYS: Table = Table::new(
    "delays",
    "Words by which a sentence is about how long a test takes, or how often it is tried.",
    "slow slower slowly take took second sec minute ms time timeout latency cold startup download compile compiling \
     network load large heavy wait retry retries retried rerun limit duration longer",
);
pub(super) static SAFEGUARDS: Table = Table::new(
    "safeguards",
    "Words after which \"no network\" or \"no access\" reports no outage.",
    "control isolation restriction policy policies rule filter filtering limit check log logging error failure issue \
     problem overhead latency monitoring call request test",
);
pub(super) static OUTAGES: Table = Table::new(
    "outages",
    "Words that say a dependency cannot be used.",
    "unavailable not_available t_available unreachable not_reachable t_reachable cannot_reach t_reach cannot_connect \
     t_connect connection_refused is_down is_offline no_network no_internet no_access no_credentials no_api_key \
     not_running t_running not_configured not_installed not_accessible blocked_in blocked_from blocked_by firewalled real_call_fail \
     real_request_fail real_api_fail real_service_fail live_call_fail",
);
pub(super) static TEST_RUNS: Table = Table::new(
    "test-runs",
    "Words for the tests and the place where they run.",
    "test suite spec assertion ci pipeline runner sandbox workflow job build coverage lint audit",
);
pub(super) static CORRECTIONS: Table = Table::new(
    "corrections",
    "Phrases that say the test was wrong, or that behaviour was changed on purpose.",
    "was_wrong were_wrong is_wrong wrong_test wrong_expectation wrong_expected wrong_assertion was_incorrect \
     were_incorrect incorrect_test incorrect_expectation incorrect_expected incorrect_assertion typo miscalculated \
     mistake mistakenly wrongly on_purpose deliberately intentionally by_design not_guaranteed unspecified",
);
pub(super) static REMOVALS: Table = Table::new(
    "removals",
    "Words that say behaviour was taken out or replaced.",
    "revert remove removed drop dropped deprecate deprecated retire replace replaced rewrite no_longer",
);
pub(super) static DECISIONS: Table = Table::new(
    "decisions",
    "Words that record or point to a decision.",
    "decision decide decided accepted approved agreed signed_off descoped descope out_of_scope deferred defer postponed \
     waived may_be_skipped won_t_fix wontfix on_hold no_longer_required cancelled next_release later_release can_wait",
);
pub(super) static DECIDERS: Table = Table::new(
    "deciders",
    "Those who can decide that a requirement may wait.",
    "owner maintainer product_manager pm lead stakeholder customer architect team spec specification",
);
pub(super) static NOT_TICKETS: Table = Table::new(
    "not-tickets",
    "Prefixes of names that look like a ticket and are none.",
    "utf sha iso aes rsa md crc cve ghsa rustsec gpt http tls ssl es ecma ieee pep rfc base x ipv covid",
);

pub(super) static TABLES: &[&Table] = &[
    &PLATFORMS,
    &SKIPPERS,
    &CHECKERS,
    &EXPECTATIONS,
    &WAITS,
    &RETRIES,
    &LIMITED_CALLS,
    &DOUBLES,
    &SUBSTITUTIONS,
    &FAKE_SERVERS,
    &INCIDENTALS,
    &DEPENDENCIES,
    &REQUIREMENT_TESTS,
    &FAILURES,
    &FLAKINESS,
    &LENIENCIES,
    &DUPLICATES,
    &SHELVINGS,
    &GREEN_WISHES,
    &DELAYS,
    &OUTAGES,
    &SAFEGUARDS,
    &TEST_RUNS,
    &CORRECTIONS,
    &REMOVALS,
    &DECISIONS,
    &DECIDERS,
    &NOT_TICKETS,
    &CAUSES,
    &CONCESSIONS,
    &FILLER,
];
