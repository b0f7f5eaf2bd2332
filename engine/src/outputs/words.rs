//! The words by which outputs and their qualities are recognised.

use crate::vocabulary::Table;

pub static PROVENANCE: Table = Table::new(
    "provenance-fields",
    "Fields that say where a value came from.",
    "provenance data_source data_origin derived_from sourced_from",
);
pub static ORIGIN: Table = Table::new(
    "origin-fields",
    "Fields that count as provenance, but are too common to show by themselves that a project practises it.",
    "source origin source_id source_name source_url source_ref source_system basis citation algorithm_used \
     model_version model_name",
);
pub static CONFIDENCE: Table = Table::new(
    "confidence-fields",
    "Fields that say how sure a value is.",
    "confidence certainty uncertainty margin_of_error",
);
pub static FIT: Table = Table::new(
    "fit-fields",
    "Fields that count as confidence, but do not show by themselves that a project practises it.",
    "accuracy r_squared r2 p_value standard_error std_error reliability std stdev stddev",
);
pub static LINEAGE: Table = Table::new(
    "lineage-fields",
    "Fields that hold the inputs needed to reproduce a result.",
    "lineage reproducibility reproduction_inputs",
);
pub static INPUT_EXTENT: Table = Table::new(
    "input-extent-fields",
    "Fields that pin down which input was used. With a source and a field list or config, they make up lineage.",
    "row_count record_count input_count input_rows n_rows num_rows n_records num_records n_samples \
     num_samples input_hash data_hash input_ids",
);
pub static INPUT_SETTINGS: Table = Table::new(
    "input-settings-fields",
    "Fields that record the columns or the configuration that a result was computed with.",
    "field column config param parameter",
);
pub static ORIGIN_SIGNS: Table = Table::new(
    "origin-signs",
    "Words of fields, at any depth, by which a result may tell where it came from.",
    "source origin basis based_on evidence citation trace reason reasoning rationale explanation methodology algorithm \
     model_type judged_by decided_by computed_by method test_type ai_model model_used detector \
     signal factor matched rule provider trained_at exit_code",
);
pub static GROUNDS: Table = Table::new(
    "ground-words",
    "Words of fields and variables that give the grounds of a result, anywhere in its file.",
    "source evidence reason basis based_on explanation rationale breakdown deduction",
);
pub static DOUBT_SIGNS: Table = Table::new(
    "doubt-signs",
    "Words of fields, at any depth, by which a result may tell how sure it is.",
    "samples sample_count sample_size lower upper percentile interval_low z_score se ci residual warning caveat data_quality coverage \
     completeness is_estimate estimated is_fallback insufficient sufficient has_enough has_data data_available \
     proxy_used is_proxy degraded significant significance partial best_case worst_case probability probabilities \
     similarity converged observation missing incomplete response_quality quality_factor p_value variance robustness ambiguity confident conf proba prob model_metric \
     agreement model_spread is_meaningful probabilidad available_metric calibrating lo hi confidence_interval prediction_interval confiabilidade confianza confianca stale consistency n_sampled",
);
pub static INPUT_SIGNS: Table = Table::new(
    "input-signs",
    "Words of fields, at any depth, in which a result may keep what it was worked out from.",
    "input used threshold assumption evidence data_point feature_row feature_vector formula trace date_range skipped observed \
     breakdown contribution calculation manifest fingerprint factor signal methodology filter period lookback \
     start_date days_back matched model_version commit snapshot parameter trained_at data_range bbox multiplier \
     raw_data supporting_data seed features indicators considered components deductions params hash drivers",
);
pub static STAMPS: Table = Table::new(
    "stamp-fields",
    "Fields that say when a result was worked out.",
    "generated_at computed_at calculated_at analyzed_at analysed_at analysis_date timestamp as_of",
);
pub static ROWS: Table = Table::new(
    "row-fields",
    "Fields in which a result may keep the records that it sums up.",
    "row item point series entries record article",
);
pub static OPERANDS: Table = Table::new(
    "operand-fields",
    "Words of fields in which a result may keep the figures that it compares.",
    "current actual baseline target raw",
);
pub static RATINGS: Table = Table::new(
    "rating-fields",
    "Words of fields that hold a judgment, and no exact figure.",
    "score risk recommendation recommended estimate estimated predicted prediction forecast projected grade rating \
     severity insight suggestion suggested sentiment expected",
);
pub static VERDICT: Table = Table::new(
    "verdict-fields",
    "Fields that hold a yes or a no.",
    "accepted approved allowed authorized authorised eligible valid verified passed granted permitted compliant ok success",
);
pub static REFUSAL: Table = Table::new(
    "refusal-fields",
    "Fields of a result that only reports a failure.",
    "error err errors detail message msg reason code status status_code error_code error_message",
);
pub static RESPONSE_CALLS: Table = Table::new(
    "response-calls",
    "First words of calls that answer a request, whatever they are called on.",
    "jsonify json_response write_json respond_json respond_with_json send_json render_json write_success send_success \
     write_response send_response indented_json pure_json success_json success_response respond_success \
     respond_with_success json_success",
);
pub static RESPONSE_OBJECTS: Table = Table::new(
    "response-objects",
    "Objects whose `json` and `send` methods answer a request.",
    "res resp response reply ctx c context next_response http_response ws websocket socket",
);
pub static WRITE_CALLS: Table = Table::new(
    "write-calls",
    "Calls that store or publish their arguments.",
    "dump safe_dump write writelines writerow write_all write_text write_bytes write_file write_file_sync write_string \
     to_writer to_writer_pretty save insert_one insert_many bulk_create put_item put_object set_item publish persist \
     upsert store",
);
pub static CONSTRUCTORS: Table = Table::new(
    "constructors",
    "First words of functions that build an object for the program's own use, and so are no outputs.",
    "new default clone copy with from into use init builder constructor setup must open",
);

pub static RECEIPT: Table = Table::new(
    "receipt-fields",
    "Last words of fields that only acknowledge work. A record of nothing else holds no result to trace or pin.",
    "id uuid status state success ok message error code at timestamp time kind type provider path url",
);
pub static STORAGE_VERBS: Table = Table::new(
    "storage-verbs",
    "First words of functions that fetch or store a record as it is.",
    "get list find fetch lookup load read create update delete save add remove insert search",
);
pub static COMMANDS: Table = Table::new(
    "command-verbs",
    "First words of functions whose result mostly tells what they did.",
    "add create delete remove update save purge clean cleanup clear cancel send notify start stop restart sync register \
     login logout invalidate reset enable disable close connect upload download mark set initiate initialize submit \
     process execute import export refresh authenticate lock unlock complete approve reject assign revoke invite \
     schedule trigger publish subscribe unsubscribe apply restore backup archive store record track log handle toggle \
     upsert insert bulk batch retry rotate install deploy migrate seed ensure accept confirm change move rename test \
     resolve fork renew run_all ingest join patch put acknowledge dismiss tune",
);
pub static SELF_REPORTS: Table = Table::new(
    "self-reports",
    "Last words of functions that describe the program itself.",
    "config configuration setting option status state health health_check capability info metadata preference version \
     schema template dict json param parameter default weight",
);
pub static PLUMBING: Table = Table::new(
    "plumbing",
    "Words of the types, files and functions that keep a program running, and work out nothing about its subject.",
    "auth authentication oauth jwt mfa otp password login session cache queue logger plugin webhook websocket socket \
     broadcaster email mail sms notification scheduler worker storage config container factory registry pool \
     migration util utils helper middleware limiter sync connection debug",
);
pub static ANALYSES: Table = Table::new(
    "analysis-words",
    "Words of functions that work a result out.",
    "analyze analyse analysis analytics calculate compute estimate predict prediction forecast score scoring assess \
     assessment evaluate evaluation classify detect detection rank ranking recommend recommendation suggest suggestion \
     summary summarize summarise report insight trend compare comparison aggregate guess infer simulate optimize \
     optimise quote valuation risk stat statistic metric dashboard breakdown overview performance distribution correlate \
     correlation sentiment anomaly anomalies kpi",
);
pub static ESTIMATES: Table = Table::new(
    "estimate-words",
    "Words of functions whose result is a guess, however well its inputs are known.",
    "estimate predict prediction forecast project projection infer guess classify detect detection simulate simulation",
);
pub static FORECASTS: Table = Table::new(
    "forecast-words",
    "Words of functions that tell what has not happened yet.",
    "predict prediction forecast",
);
pub static JUDGMENTS: Table = Table::new(
    "judgment-words",
    "Further words of functions whose result rests on somebody's choices.",
    "score scoring risk assess assessment recommend recommendation suggest suggestion evaluate evaluation rank ranking \
     classification grade valuation",
);
pub static LANGUAGE_MODELS: Table = Table::new(
    "language-models",
    "Words of the files and functions that ask a language model, whose answer no golden file can pin.",
    "ai llm vlm gpt openai anthropic claude gemini ollama",
);
pub static TALLIES: Table = Table::new(
    "tally-words",
    "Last words of functions that may report a program's own counters as well as a result.",
    "stat statistic metric",
);
pub static LOOKUPS: Table = Table::new(
    "lookup-words",
    "Words of functions that pick stored records, whatever those are about.",
    "by for_year all latest recent active history archive in_range cached saved stored list load",
);
pub static DISPLAYS: Table = Table::new(
    "layout-words",
    "Words of the types, files and functions that only lay data out for display.",
    "chart plot viz visual visualize visualise visualization visualisation render layout format formatter sparkline presenter",
);
pub static INPUTS: Table = Table::new(
    "input-words",
    "Last words of functions that prepare the input of other work.",
    "request query prompt filter range bound boundary boundaries input reference hint context training_data window index",
);
pub static CONVERSIONS: Table = Table::new(
    "conversion-verbs",
    "First words of functions that put data into the form that other work needs.",
    "prepare convert to normalize normalise sanitize cap truncate chunk initial train fit split crop shuffle serialize strip \
     compile sort",
);
pub static COLLABORATORS: Table = Table::new(
    "collaborators",
    "Last words of types that do work. A function that hands one out yields no record.",
    "service engine client manager repository handler analyzer analyser detector pool facade",
);
pub static HANDLES: Table = Table::new(
    "handle-parameters",
    "Last words of parameters that give a function its means, and are no input of its result.",
    "db session conn connection pool ctx context state client app tx repo store logger",
);
pub static HOUSEKEEPING: Table = Table::new(
    "housekeeping",
    "Words of functions that describe the program or its input. Their siblings' habits are not asked of them.",
    "config configuration setting option state status stat statistic metric info health validate check load dict json \
     error feature dashboard kpi schema input parse query upgrade downgrade default",
);

pub static TABLES: &[&Table] = &[
    &HOUSEKEEPING,
    &HANDLES,
    &RECEIPT,
    &COMMANDS,
    &SELF_REPORTS,
    &PLUMBING,
    &ANALYSES,
    &ESTIMATES,
    &FORECASTS,
    &JUDGMENTS,
    &LANGUAGE_MODELS,
    &TALLIES,
    &LOOKUPS,
    &DISPLAYS,
    &INPUTS,
    &CONVERSIONS,
    &COLLABORATORS,
    &FIT,
    &STORAGE_VERBS,
    &PROVENANCE,
    &ORIGIN,
    &CONFIDENCE,
    &LINEAGE,
    &INPUT_EXTENT,
    &INPUT_SETTINGS,
    &ORIGIN_SIGNS,
    &GROUNDS,
    &DOUBT_SIGNS,
    &INPUT_SIGNS,
    &STAMPS,
    &ROWS,
    &OPERANDS,
    &RATINGS,
    &VERDICT,
    &REFUSAL,
    &RESPONSE_CALLS,
    &RESPONSE_OBJECTS,
    &WRITE_CALLS,
    &CONSTRUCTORS,
];
