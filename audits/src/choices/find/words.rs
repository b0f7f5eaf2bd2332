//! The words by which names and plans are read.

use auditscan_engine::vocabulary::Table;

pub static TABLES: &[&Table] =
    &[&TUNING, &NO_TUNING, &DISPLAY, &WAITS, &LOGGING, &CLEANUP, &OUTPUT, &PROBES, &HARMLESS, &FALLIBLE];

pub(super) static TUNING: Table = Table::new(
    "choices-tuning",
    "Names of values that bound, time or weigh something.",
    "timeout deadline ttl expiry expire expiration lifetime max_age interval delay backoff sleep cooldown grace \
     period duration retention debounce throttle jitter keepalive stale_time retry retries attempt tries limit max \
     min maximum minimum cap capacity quota budget burst page_size per_page batch_size chunk_size pool_size \
     buffer_size concurrency workers threshold cutoff tolerance weight ratio rate factor temperature top_k top_p \
     rounds cost default",
);

pub(super) static NO_TUNING: Table = Table::new(
    "choices-no-tuning",
    "Names of numbers that are layout, codes, units or bookkeeping.",
    "width height margin padding opacity radius font color colour z_index animation transition px icon status \
     exit_code error_code errno version revision index idx offset id mask magic opcode mode perm permission per_second \
     per_minute per_hour per_day seconds_in bytes_per ms_per pi fraction_digits args major minor indent \
     with_capacity gap border scroll fps",
);

pub(super) static DISPLAY: Table = Table::new(
    "choices-display",
    "Names of functions and values that only shape what is shown.",
    "render draw paint layout style theme spinner animate animation format color colour chart human humanize pretty print display",
);

pub(super) static WAITS: Table = Table::new(
    "choices-waits",
    "Calls whose number is a time or a limit although their name does not say so.",
    "wait_for wait_fixed wait_exponential new_ticker tick semaphore lru_cache setex take",
);

pub(super) static LOGGING: Table = Table::new(
    "choices-logging",
    "Calls that only write an error down.",
    "log logger logging console print println printf eprintln fprintf fprintln warn warning debug info trace tracing \
     slog zap traceback sentry capture_exception",
);

pub(super) static CLEANUP: Table = Table::new(
    "choices-cleanup",
    "Calls and functions that tidy up, where a failure is customarily ignored.",
    "close aclose rollback flush shutdown disconnect kill stop abort cancel unlink remove rm remove_file remove_all remove_dir_all \
     unlink_sync rm_sync rmtree try_init dotenv cleanup clean_up teardown dispose drop",
);

pub(super) static OUTPUT: Table = Table::new(
    "choices-output",
    "Go and Rust calls that fail only when nobody is listening any more.",
    "write write_string writeln fprintf fprintln fprint encode serve render send try_send",
);

pub(super) static FALLIBLE: Table = Table::new(
    "choices-fallible",
    "First words of calls that are known to fail.",
    "parse read from_str from_slice from_value from_utf8 open load fetch query exec execute decode json unmarshal \
     atoi run output check_call check_output connect post request save create \
     write delete store persist rename copy sync commit",
);

pub(super) static PROBES: Table = Table::new(
    "choices-probes",
    "Calls whose failure is an ordinary answer, or hardly ever happens.",
    "access access_sync stat stat_sync lstat look_path which getwd abs rel user_home_dir executable marshal \
     marshal_indent get_bool get_string get_int mark_hidden mark_flag_required",
);

pub(super) static HARMLESS: Table = Table::new(
    "choices-harmless",
    "Calls that are not what an error handler is there for.",
    "then ok map map_err and_then lower upper strip trim split join format len str isinstance hasattr append push \
     item key value starts_with startswith now time iscoroutinefunction clone path dirname exists",
);

pub(super) const TIME: &str = "timeout time wait delay expir ttl sleep interval deadline 超时";
pub(super) const RETRY: &str = "retr attempt tries 重试";
pub(super) const BOUND: &str = "limit max min cap most least up threshold above below exceed 上限 阈值";
pub(super) const FAILURE: &str = "error fail exception unavailable unreachable missing invalid corrupt malformed 失败";
pub(super) const CARRYING_ON: &str =
    "ignor swallow fall skip continu default best silent log empty degrad return treat suppress 忽略 降级";
pub(super) const TEST_EDITS: &str = "skip remov delet drop disabl relax loosen updat rewrit replac quarantin";
