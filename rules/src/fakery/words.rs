//! The words that tell invented data from settings, decoration and honest simulation.

use auditscan_engine::vocabulary::Table;

use crate::reading::{admission, calls, confession, guards};

pub(crate) static FAKE: Table =
    Table::new("fake-words", "Words that name a value as made up.", "mock mocked fake dummy stubbed canned bogus");
pub(super) static STAND_IN: Table = Table::new(
    "stand-in-words",
    "Words that name a value as made up only when it is a set of records.",
    "sample demo stub synthetic simulated placeholder hardcoded hard_coded",
);
pub(crate) static FAKE_DATA: Table = Table::new(
    "fake-data-phrases",
    "Words by which a comment calls the very next record made up.",
    "mock_data mocked_data fake_data dummy_data placeholder_data simulated_data hardcoded_data mock_response mock_result \
     simulated_response simulated_result return_mock return_a_mock return_dummy return_fake return_simulated",
);
pub(super) static LABELS: Table = Table::new(
    "fake-labels",
    "Words by which a value tells its reader that it is not the real thing.",
    "mock mocked fake dummy stub stubbed demo simulated simulation synthetic placeholder fallback stale cached cache \
     estimated estimate approximate approx degraded offline is_sample sample_data example not_implemented \
     not_yet_implemented coming_soon todo_implement illustrative dry_run preview naive not_trained simulacao simulação \
     simulación simulado simulada",
);
pub(super) static EVERYDAY_LABELS: Table = Table::new(
    "everyday-labels",
    "Labels that are ordinary data too, as in `estimatedArrival` or a server's `status: \"offline\"`.",
    "estimated estimate approximate approx degraded offline example preview placeholder cached cache stale simulation",
);
pub(super) static LABEL_FIELDS: Table = Table::new(
    "label-fields",
    "Fields whose text can label the record that holds them.",
    "source provenance origin mode status note notice message warning provider model method kind reason disclaimer \
     engine basis backend quality freshness environment algorithm strategy reasoning rationale explanation model_version",
);
pub(super) static PROSE_FIELDS: Table = Table::new(
    "prose-fields",
    "Fields that a person reads, so that a text in them which opens with \"mock\" or \"simulated\" is a label.",
    "text content summary answer description reply response insight execution_plan",
);
pub(super) static GAPS: Table = Table::new(
    "gap-phrases",
    "Words by which the text of a result says that the real one could not be had.",
    "unavailable not_available could_not_be couldn_t unable_to not_configured api_integration",
);
pub(super) static DISCLOSURES: Table = Table::new(
    "screen-disclosures",
    "Words by which the text on a screen says that what it shows is not real.",
    "demo mockup simulated simulator_mode illustrative fictional fictitious sample_data mock_data dummy_data fake_data example_data \
     placeholder_data stub_data synthetic_data test_data is_a_placeholder for_illustration for_demonstration not_real \
     showing_sample using_sample displaying_sample sample_plan sample_report sample_output sample_preview \
     prototype dashboard_preview design_preview is_a_preview see_live_data",
);
pub(crate) static INVITATIONS: Table = Table::new(
    "demo-invitations",
    "Words by which a text offers a demo, and so does not call its own screen one.",
    "a_demo book request schedule watch try free_demo view_demo load_demo load_sample credential password login \
     demo_day demo_call demo_video demo_scheduled demo_completed",
);
pub(crate) static SHOP_WINDOWS: Table = Table::new(
    "shop-windows",
    "Words of the paths of pages that advertise a product, where a made-up screen is an illustration.",
    "landing homepage hero promo teaser remotion onboarding_tour product_tour",
);
pub(crate) static SHOWROOMS: Table = Table::new(
    "demo-pages",
    "Names of pages that show a product or its parts off. What only they import may be made up.",
    "demo showcase playground styleguide kitchen_sink dev test_page design_preview mockup prototype",
);
pub(crate) static OLD_COPIES: Table = Table::new(
    "old-copies",
    "Names of folders, and last words of files, that hold code which is kept but no longer run.",
    "backup bak old legacy archive archived deprecated docs",
);
pub(super) static LOADS: Table = Table::new(
    "load-readings",
    "Readings of a machine, two of which make a result need no confession.",
    "cpu_usage cpu_percent memory_usage memory_percent disk_usage disk_percent gpu_usage",
);
pub(super) static CATALOGUES: Table =
    Table::new("catalogue-words", "Last words of lists of what a business sells.", "plan tier package pricing");
pub(super) static EDITORIAL: Table = Table::new(
    "editorial-words",
    "Names of pages and lists that somebody writes by hand, dates and all.",
    "testimonial review blog article changelog release roadmap faq about career press milestone holiday marketing doc \
     guide tutorial feature pricing login signup illustration how_it_works",
);
pub(super) static OFFERS: Table = Table::new(
    "offer-words",
    "Words by which a button, or the function behind it, offers a stand-in.",
    "sample demo example mock shuffle randomize randomise simulate",
);
pub(super) static REPLIES: Table = Table::new(
    "reply-states",
    "Last words of the setters of screen state that holds what a server answered.",
    "result response reply answer output messages analysis summary insight url",
);
pub(super) static STALE: Table = Table::new(
    "stale-words",
    "Words that name an old or approximate value.",
    "cache cached stale last_known last_good approx approximate guess guessed",
);
pub(super) static MACHINERY: Table = Table::new(
    "cached-machinery",
    "What a program caches for its own use. An old copy of it tells a user nothing false.",
    "client connection registry translation locale switch switches flag config setting auth session token key dir path \
     error err exc exception header",
);
pub(super) static DEFINITIONS: Table = Table::new(
    "definition-words",
    "Last words of functions and tables that hand out the product's own definitions.",
    "config configuration variants schema template rule keyword theme keyboard kb framework threshold translation guardrail",
);
pub(crate) static OBSERVED: Table = Table::new(
    "observed-quantities",
    "Quantities that can only be known by measuring or counting.",
    "total count active avg average uptime usage utilization cpu latency view visit visitor revenue completed received \
     growth success_rate error_rate conversion_rate hit_rate win_rate accuracy trend throughput response_time follower \
     download streak saving earning sale click impression pnl temperature temp_c temp_f humidity",
);
pub(crate) static MEASURES: Table = Table::new(
    "measures",
    "Further quantities that a reader takes for fact.",
    "score confidence rate ratio pct percent percentage price cost amount balance volume memory disk load rating risk \
     probability similarity profit change pressure speed distance reading metric sentiment coverage quality health \
     efficiency performance user request session error duration engagement stock level rank correlation coefficient volatility precision recall auc loss",
);
pub(super) static FACT_FIELDS: Table = Table::new(
    "fact-fields",
    "Fields of a record about something that happened, or someone who exists.",
    "created_at updated_at timestamp date time_ago email author user_id user_name username actor ip ip_address phone \
     last_seen last_login last_active customer sender",
);
pub(super) static SETTINGS: Table = Table::new(
    "setting-words",
    "Words that name a setting, a limit or a piece of machinery, not a fact about the world.",
    "default config configuration setting option param parameter threshold limit max maximum min minimum target goal \
     budget quota weight preset template schema policy timeout delay interval retry retries attempt backoff jitter ttl \
     sleep wait pause port version page batch capacity index idx offset seed noise flag enabled path url dir timer \
     caret cursor hash password benchmark tier plan step cooldown tolerance priority col latent embedding bias centroid \
     breakpoint skew variance epsilon status_code learning_rate dropout mutation_rate sample_rate",
);
pub(super) static DECORATION: Table = Table::new(
    "decoration-words",
    "Names of values that only shape how something looks or is told apart.",
    "style class class_name placeholder key width height x y z left top right bottom size scale opacity color colour hue \
     angle radius rotation position velocity particle confetti star animation animate transition theta phi sparkle \
     username nickname \
     id uuid nonce cnonce token code otp pin salt suffix name slug roll dice choice pick spin shuffle number reference ref avatar image",
);
pub(super) static AUDIENCES: Table = Table::new(
    "audiences",
    "Last words of counts of visitors, whatever setting word comes first.",
    "view visit visitor",
);
pub(super) static ANIMATED: Table = Table::new(
    "animated-values",
    "Values that a screen moves at random, only to look busy.",
    "progress audio_level waveform amplitude particle_count star_count confetti_count",
);
pub(super) static MOTION: Table = Table::new(
    "motion-fields",
    "Fields of something that is drawn and moved. A random number among two of them is part of the animation.",
    "x y z vx vy left top size radius scale opacity alpha rotation angle delay color colour hue velocity position",
);
pub(super) static SIMULATIONS: Table = Table::new(
    "simulation-words",
    "Names of files, types and functions in which chance is part of the model.",
    "backtest backtesting backtester paper_broker paper_exchange game loot battle animation particle confetti genetic \
     evolutionary mutate hyperparameter typing speech voice_synthesis",
);
pub(super) static GAMES: Table = Table::new(
    "game-words",
    "Words of paths that show the whole project to be a game, whose random numbers are its rules.",
    "npc loot gameplay game_engine game_loop game_state",
);
pub(super) static GENERATORS: Table = Table::new(
    "generator-words",
    "Words of the paths of code whose random numbers are its product.",
    "generator producer injector",
);
pub(crate) static PROBES: Table = Table::new(
    "probe-scripts",
    "First words of scripts that a developer runs by hand to try something out.",
    "check verify debug diagnose validate inspect try train generate",
);
pub(super) static HARNESSES: Table = Table::new(
    "harness-words",
    "Words of the paths of programs that measure the product, and may well use a mocking library to do so.",
    "benchmark perf profiling eval evaluation harness experiment ablation stress",
);
pub(super) static AGES: Table = Table::new(
    "age-fields",
    "Fields by which a cached value tells how old it is.",
    "fetched_at as_of generated_at retrieved_at last_updated",
);
pub(super) static WORKSHOPS: Table = Table::new(
    "workshop-words",
    "Names of files and functions whose stated job is to make data up.",
    "seed seeder seeding demo demonstrate sample simulate simulated simulation simulator sim synthetic monte_carlo bootstrap fixture \
     data_factory factories example test testing playground sandbox tutorial showcase preview skeleton stub placeholder \
     random randomize noise fuzz populate script migration smoke selftest self_test selfcheck repro \
     data_generator data_generation data_producer \
     load_generator traffic_generator log_generator transaction_generator event_generator generate_data devtool dev_tool bench \
     mockup emulator training_data generate_dataset make_dataset debug migrate model_trainer honeypot \
     honeytoken prototype ui_kit wireframe handoff csv_template import_template download_template template_csv decoy deception playbook",
);
pub(super) static FIXED_CONTENT: Table = Table::new(
    "fixed-content",
    "Last words of lists that a product really does write out, even when it keeps them beside its mock data.",
    "option config category categories label color colour type status statuses tab menu link nav navigation social faq \
     theme icon country countries currency currencies language locale route column synonym alias platform \
     department prompt year provider nav_group nav_item",
);
pub(super) static ADAPTERS: Table = Table::new(
    "adapter-words",
    "Last words of mocks that only dress real input up for another function.",
    "request req res context ctx event env input arg file",
);
pub(super) static MATERIAL: Table = Table::new(
    "material-words",
    "Last words of lists whose items are just as usable when somebody made them up.",
    "question quiz problem flashcard puzzle exercise prompt suggestion tip",
);
pub(super) static REPORTS: Table = Table::new(
    "report-words",
    "Further words of functions whose caller takes their figures for fact.",
    "status health data history info detail activity progress snapshot monitor measure collect check fetch",
);
pub(super) static SELF_LABELS: Table = Table::new(
    "self-labels",
    "Words by which a sentence in a value tells its reader that the value is not real.",
    "is_a_mock mock_response mock_result using_mock demo_mode is_simulated is_a_simulated is_a_placeholder coming_soon",
);
pub(super) static TEST_DOUBLES: Table = Table::new(
    "test-double-packages",
    "Packages that make test doubles or fake data, by the words of their import path.",
    "unittest_mock mock pytest_mock requests_mock moto mongomock fakeredis faker faker_js_faker mimesis sinon nock msw \
     msw_node msw_browser jest_mock testdouble ts_mockito axios_mock_adapter fetch_mock miragejs mockjs mockall mockito \
     wiremock httpmock testify_mock gomock go_sqlmock gofakeit",
);

pub(crate) static TABLES: &[&Table] = &[
    &FAKE,
    &STAND_IN,
    &FAKE_DATA,
    &LABELS,
    &EVERYDAY_LABELS,
    &LABEL_FIELDS,
    &PROSE_FIELDS,
    &GAPS,
    &DISCLOSURES,
    &INVITATIONS,
    &SHOP_WINDOWS,
    &SHOWROOMS,
    &OLD_COPIES,
    &LOADS,
    &CATALOGUES,
    &EDITORIAL,
    &OFFERS,
    &REPLIES,
    &STALE,
    &MACHINERY,
    &DEFINITIONS,
    &OBSERVED,
    &MEASURES,
    &FACT_FIELDS,
    &SETTINGS,
    &DECORATION,
    &AUDIENCES,
    &ANIMATED,
    &MOTION,
    &SIMULATIONS,
    &GAMES,
    &GENERATORS,
    &PROBES,
    &HARNESSES,
    &AGES,
    &WORKSHOPS,
    &FIXED_CONTENT,
    &ADAPTERS,
    &MATERIAL,
    &REPORTS,
    &SELF_LABELS,
    &TEST_DOUBLES,
    &super::stamp::CLEAN_SOURCES,
    &super::notice::FRAMES,
    &super::notice::WARNINGS,
    &super::consolation::READINGS,
    &admission::ADMISSIONS,
    &admission::MARKERS,
    &admission::OTHER_WORK,
    &confession::CONFESSIONS,
    &confession::WAITS,
    &admission::HEDGES,
    &admission::REFINEMENTS,
    &admission::HOMONYMS,
    &guards::SWITCHES,
    &guards::SHELLS,
    &guards::PREREQUISITES,
    &calls::LOGGERS,
    &calls::PURE_CALLS,
];
