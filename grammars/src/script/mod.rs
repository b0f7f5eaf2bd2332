//! TypeScript, TSX and JavaScript, whose grammars share their node kinds.

mod commonjs;
mod modules;

use crate::builder::Builder;
use crate::lower::Step::{Comment, Custom, Inspect, Leaf, LeafWithout, Mark, Node, Skip, Through};
use crate::lower::{Mapping, map, skip_type};
use crate::{Flags, Kind as K, Role as R};

pub(crate) const MAPPINGS: &[Mapping] = &[
    map("comment html_comment", Comment, &[]),
    map("import_statement", Custom(modules::lower_import), &[]),
    map("export_statement", Inspect(modules::inspect_export), &[]).flags(Flags::PUBLIC),
    map(
        "export_clause namespace_export hash_bang_line empty_statement jsx_closing_element statement_identifier",
        Skip,
        &[],
    ),
    map("string_fragment escape_sequence optional_chain override_modifier", Skip, &[]),
    map("'private' 'protected'", Mark, &[]).flags(Flags::PRIVATE),
    map("internal_module module", Node(K::Module), &[("name", R::Name), ("body", R::Body)]),
    map("class class_declaration abstract_class_declaration", Node(K::Class), &[("name", R::Name)]),
    map("interface_declaration", Node(K::Class), &[("name", R::Name)]).flags(Flags::ABSTRACT),
    map("type_alias_declaration", Node(K::Class), &[("name", R::Name), ("value", R::Base)]).flags(Flags::ABSTRACT),
    map("class_heritage extends_type_clause", Through, &[("", R::Base)]),
    map("object_type", Through, &[("", R::None)]),
    map("enum_declaration", Node(K::Enum), &[("name", R::Name)]),
    map(
        "public_field_definition field_definition property_signature",
        Node(K::Member),
        &[("name", R::Name), ("property", R::Name), ("type", R::Type), ("value", R::Value)],
    ),
    map(
        "function_declaration function_expression generator_function generator_function_declaration arrow_function \
         method_definition",
        Node(K::Function),
        &[
            ("name", R::Name),
            ("parameter", R::Param),
            ("parameters", R::Param),
            ("return_type", R::Type),
            ("body", R::Body),
        ],
    ),
    map(
        "required_parameter optional_parameter assignment_pattern object_assignment_pattern",
        Node(K::Param),
        &[("pattern", R::Target), ("left", R::Target), ("type", R::Type), ("value", R::Value), ("right", R::Value)],
    ),
    map("object_pattern array_pattern", Node(K::Pattern), &[]),
    map("decorator", Node(K::Decorator), &[("", R::Value)]),
    map("type_identifier nested_type_identifier predefined_type literal_type this_type", Leaf(K::Type), &[]),
    map(
        "type_annotation generic_type array_type tuple_type function_type constructor_type conditional_type lookup_type \
         type_query index_type_query readonly_type template_literal_type type_predicate_annotation asserts_annotation",
        LeafWithout(K::Type, "import("),
        &[],
    ),
    map(
        "function_signature method_signature abstract_method_signature call_signature construct_signature index_signature",
        LeafWithout(K::Other, "import("),
        &[],
    ),
    map("type_arguments type_parameters", Custom(skip_type), &[]),
    map("statement_block", Node(K::Block), &[]),
    map("variable_declarator", Node(K::Assign), &[("name", R::Target), ("type", R::Type), ("value", R::Value)])
        .flags(Flags::DECLARES),
    map(
        "assignment_expression augmented_assignment_expression update_expression",
        Node(K::Assign),
        &[("right", R::Value), ("", R::Target)],
    ),
    map(
        "if_statement",
        Node(K::If),
        &[("condition", R::Condition), ("consequence", R::Then), ("alternative", R::Else)],
    ),
    map("switch_statement", Node(K::Switch), &[("value", R::Value)]),
    map("switch_case switch_default", Node(K::Case), &[("value", R::Condition), ("", R::Body)]),
    map(
        "for_statement for_in_statement while_statement do_statement",
        Node(K::Loop),
        &[("left", R::Target), ("right", R::Value), ("condition", R::Condition), ("body", R::Body)],
    ),
    map("try_statement", Node(K::Try), &[("body", R::Body), ("finalizer", R::Finally)]),
    map("catch_clause", Node(K::Catch), &[("parameter", R::Target), ("body", R::Body)]),
    map("return_statement", Node(K::Return), &[("", R::Value)]),
    map("yield_expression", Node(K::Yield), &[("", R::Value)]),
    map("throw_statement", Node(K::Throw), &[("", R::Value)]),
    map("break_statement continue_statement", Leaf(K::Jump), &[]),
    map(
        "ternary_expression",
        Node(K::Ternary),
        &[("condition", R::Condition), ("consequence", R::Then), ("alternative", R::Else)],
    ),
    map("call_expression", Node(K::Call), &[("function", R::Callee), ("", R::Argument)]),
    map("new_expression", Node(K::Call), &[("constructor", R::Callee), ("", R::Argument)]).flags(Flags::CONSTRUCTS),
    map(
        "identifier property_identifier private_property_identifier shorthand_property_identifier \
         shorthand_property_identifier_pattern nested_identifier this super import meta_property",
        Leaf(K::Name),
        &[],
    ),
    map("member_expression", Node(K::Field), &[("object", R::Object), ("property", R::Name)]),
    map("subscript_expression", Node(K::Index), &[("object", R::Object), ("", R::Key)]),
    map("as_expression satisfies_expression", Through, &[]).cast(),
    map("binary_expression", Node(K::Binary), &[]),
    map("unary_expression", Node(K::Unary), &[]),
    map("object", Node(K::Record), &[]),
    map("pair pair_pattern", Node(K::Pair), &[("key", R::Key), ("value", R::Value)]),
    map("spread_element", Node(K::Spread), &[("", R::Value)]),
    map("array", Node(K::List), &[]),
    map("jsx_element", Node(K::Markup), &[]),
    map("jsx_opening_element", Through, &[("name", R::Name)]),
    map("jsx_self_closing_element", Node(K::Markup), &[("name", R::Name)]),
    map("jsx_attribute", Node(K::Pair), &[("", R::Value)]),
    map("number", Leaf(K::Number), &[]),
    map("string jsx_text", Leaf(K::Text), &[]),
    map("template_string", LeafWithout(K::Text, "${"), &[]),
    map("true false", Leaf(K::Bool), &[]),
    map("null undefined", Leaf(K::Null), &[]),
    map("regex", Leaf(K::Other), &[]),
    map("sequence_expression computed_property_name", Node(K::Other), &[]),
];

pub(crate) fn finish(builder: &mut Builder) {
    let attribute_names = builder.model.nodes_of(K::Pair).filter(|pair| pair.parent_is(K::Markup) && pair.size() > 1);
    for id in attribute_names.map(|pair| pair.id() + 1).collect::<Vec<_>>() {
        builder.slot(id).role = R::Key;
    }
    modules::add_type_imports(builder);
    commonjs::collect(builder);
    modules::mark_public(builder);
    let in_source_test =
        |node: &crate::Node| node.child(R::Condition).is_some_and(|test| test.text() == "import.meta.vitest");
    builder.mark_tests(builder.model.nodes_of(K::If).filter(in_source_test).map(crate::Node::id).collect());
}
