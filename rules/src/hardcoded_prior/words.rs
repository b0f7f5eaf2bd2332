//! The words that tell a judgment from a unit, a size or a protocol constant.

use auditscan_engine::vocabulary::Table;

pub(super) static JUDGED: Table = Table::new(
    "judged-quantities",
    "Quantities that estimate or grade something, so that a cut-off on them is a judgment.",
    "score confidence conf composite probability prob likelihood similarity relevance risk ratio rate accuracy recall correlation \
     sentiment polarity volatility drawdown sharpe sortino rsi adx pct percent percentage utilization utilisation usage \
     coverage quality severity strength momentum reliability trust rating p_value pvalue zscore deviation \
     uptime availability efficiency compliance completeness consistency profit_factor risk_reward roi growth churn \
     toxicity urgency certainty overlap jaccard jaro engagement gpa anomaly drift congestion effectiveness readability \
     skewness",
);
pub(super) static GAUGES: Table = Table::new(
    "gauged-quantities",
    "Further quantities on which a cut-off is a judgment when it is a fraction.",
    "slope trend margin spread edge imbalance variance change return yield exposure concentration diversity divergence \
     entropy density share fraction cv skew kurtosis leverage liquidity impact importance match gap",
);
pub(super) static CHANCES: Table = Table::new(
    "chances",
    "Probabilities, for which a half is where one outcome becomes the likelier and no chosen cut-off.",
    "probability probabilities prob proba",
);
pub(super) static OPERATIONS: Table = Table::new(
    "operating-words",
    "Names of files and functions that watch or tune the program itself, whose limits are settings and judge nothing.",
    "healthcheck health_check check_health system_health healthz liveness readiness_probe connection_pool \
     pool_health pool_status pool_stat query_plan preload prefetch \
     image_compression compress_image check_memory memory_check check_disk disk_check password_strength circuit_breaker rate_limit",
);
pub(super) static MACHINE_READINGS: Table = Table::new(
    "machine-readings",
    "What a health endpoint measures of its own process.",
    "latency response_time memory cpu disk heap uptime pool",
);
pub(super) static MACHINE_USE: Table = Table::new(
    "machine-use",
    "Readings of a computer's load, on which a cut-off may be a setting.",
    "cpu gpu memory_usage memory_percent disk_usage storage_utilization fps heap token_count",
);
pub(super) static SIDE_PROGRAMS: Table = Table::new(
    "side-programs",
    "Words of the paths of programs that a developer runs beside the product.",
    "script harness simulator benchmark notebook experiment tester example demonstration sanity debug third_party",
);
pub(super) static REHEARSALS: Table = Table::new(
    "rehearsals",
    "Words of the files and functions whose numbers may shape only a trial run.",
    "simulate simulated simulator sanity example diagnostic",
);
pub(super) static CONVENTIONS: Table = Table::new(
    "conventional-limits",
    "Statistics on which a cut-off is mostly the textbook's.",
    "p_value pvalue effect_size",
);
pub(super) static SCORES: Table = Table::new(
    "scores",
    "Running totals to which points are added.",
    "score confidence risk relevance penalty bonus priority rating probability similarity quality strength urgency",
);
pub(super) static MONEY: Table = Table::new(
    "money",
    "Sums of money and sizes of positions.",
    "price cost amount revenue profit fee tax cash balance equity capital budget salary income saving premium discount \
     commission position_size position_value pnl loss payout fare subtotal spend portfolio_value stake",
);
pub(super) static TUNING: Table = Table::new(
    "tuning-words",
    "Words that name a constant or a parameter as a judgment.",
    "threshold thresh cutoff cut_off weight multiplier penalty bonus boost discount haircut markup min_score \
     min_confidence min_similarity tax_rate fee_rate commission_rate interest_rate risk_free_rate prior",
);
pub(super) static GUESSES: Table = Table::new(
    "guessed-values",
    "First words of values that are guessed, so that a factor in them is an assumption.",
    "estimated projected predicted forecasted potential assumed",
);
pub(super) static UPKEEP: Table = Table::new(
    "running-costs",
    "What a program guesses of its own work, with no bearing on a result.",
    "time minute duration size token char memory length",
);
pub(super) static BASELINES: Table = Table::new(
    "reference-values",
    "Values that a measurement is compared with after scaling.",
    "avg average mean median baseline expected threshold target std stddev atr sma ema",
);
pub(super) static GRADES: Table = Table::new(
    "grades",
    "Verdicts that a ladder of cut-offs hands out.",
    "high medium low critical severe moderate excellent good fair poor healthy unhealthy degraded gold silver bronze \
     platinum strong weak suspicious expert advanced intermediate beginner bullish bearish \
     increasing decreasing improving declining minor major very_high very_low",
);
pub(super) static ADVICE: Table = Table::new(
    "advice-lists",
    "Lists of verdicts, so that a cut-off which adds to one is a judgment.",
    "recommendation suggestion insight alert anomaly anomalies flag red_flag risk risk_factor concern strength weakness \
     weaknesses opportunity opportunities advantage improvement bottleneck",
);
pub(super) static MECHANICS: Table = Table::new(
    "mechanical-quantities",
    "Layout, time, protocol, geometry and numerical detail: numbers about these are no priors.",
    "width height pixel px opacity alpha scroll zoom aspect font padding radius angle rotation color colour hue \
     luminance contrast offset index idx frame sample_rate baud bit_rate bitrate byte buffer capacity rate_limit \
     refresh_rate playback timeout delay interval retry retries attempt backoff jitter ttl ms millis second port \
     status_code version epsilon eps tolerance decimal digit intersection progress velocity swipe drag animation \
     gesture canvas vertex mesh texture shader learning_rate dropout x y z cursor column page chunk batch cvss \
     sampling compression load_factor fill_factor pad stroke circumference histogram bucket luma viewport tick month_num \
     slider timer trial hover encoding",
);
pub(super) static DISPLAY: Table = Table::new(
    "display-words",
    "Names of functions and variables that only choose how something looks.",
    "color colour class class_name cls css style icon emoji variant badge format fmt render draw paint tone bg gradient \
     theme animate print display bar star symbol indicator_char chart gauge \
     bucket abbreviate speedometer stroke svg arc crop in_view observer placeholder contrast tick classes pill",
);
pub(super) static DEFAULTS: Table = Table::new(
    "default-words",
    "Names of values that a caller or a setting can replace.",
    "default fallback initial config configuration setting option env",
);

pub(super) static FORMULAS: Table = Table::new(
    "published-formulas",
    "Names of functions and variables whose coefficients come from a textbook.",
    "flesch kincaid readability reading_ease gunning smog coleman_liau haversine bmr mifflin harris_benedict heat_index \
     wind_chill dew_point",
);
pub(super) static STANDARDS: Table = Table::new(
    "outside-standards",
    "Names of levies and published methods, whose numbers are somebody else's to choose.",
    "vat iva tva mwst ppn cess wcag gst cgst sgst igst stamp_duty social_security medicare fica national_insurance statutory tax_bracket tax_slab standard_deduction employment_deduction personal_allowance \
     capital_gains spaced_repetition supermemo ease_factor fsrs glicko elo \
     prompt_token completion_token input_token output_token per_m per_k per_million per_image framingham aqi bmi black_scholes kelly \
     pm25 pm10 basel rwa frtb ifrs hedge_accounting tdsr taxable payroll_tax",
);
pub(super) static CITATIONS: Table = Table::new(
    "citations",
    "Words by which a comment says that somebody else has fixed a number.",
    "vat gst iva tva mwst ppn statutory per_law by_law decree legal_requirement regulation",
);
pub(super) static MAKERS: Table = Table::new(
    "made-up-formulas",
    "Names of files and functions whose numbers shape made-up data, and so judge nothing.",
    "mock fake_data dummy demo seed seeder fixture sample_data synthetic_data get_random generate_random generate_data \
     training_data data_generator synthetic self_test selftest",
);

pub(super) static TABLES: &[&Table] = &[
    &JUDGED,
    &GAUGES,
    &CHANCES,
    &OPERATIONS,
    &MACHINE_USE,
    &SIDE_PROGRAMS,
    &REHEARSALS,
    &CONVENTIONS,
    &MACHINE_READINGS,
    &SCORES,
    &MONEY,
    &TUNING,
    &GUESSES,
    &UPKEEP,
    &BASELINES,
    &GRADES,
    &ADVICE,
    &MECHANICS,
    &DISPLAY,
    &DEFAULTS,
    &FORMULAS,
    &STANDARDS,
    &CITATIONS,
    &MAKERS,
    &crate::reading::calls::LOGGERS,
];
