//! Go.

use crate::builder::{Builder, span_of};
use crate::lower::Step::{Comment, Custom, Leaf, Node, Skip, Through};
use crate::lower::{Mapping, map};
use crate::{Flags, Import, Item, Kind as K, Role as R};

pub(crate) const MAPPINGS: &[Mapping] = &[
    map("comment", Comment, &[]),
    map("import_spec", Custom(lower_import), &[]),
    map("package_clause type_parameter_list type_arguments label_name empty_statement", Skip, &[]),
    map("type_spec type_alias", Node(K::Class), &[("name", R::Name), ("type", R::Base)]),
    map("struct_type interface_type", Through, &[("", R::None)]),
    map("field_declaration", Node(K::Member), &[("name", R::Name), ("type", R::Type)]),
    map(
        "function_declaration method_declaration func_literal method_elem",
        Node(K::Function),
        &[
            ("name", R::Name),
            ("receiver", R::Receiver),
            ("parameters", R::Param),
            ("result", R::Type),
            ("body", R::Body),
        ],
    ),
    map(
        "parameter_declaration variadic_parameter_declaration",
        Node(K::Param),
        &[("name", R::Target), ("type", R::Type)],
    ),
    map(
        "type_identifier qualified_type pointer_type slice_type array_type implicit_length_array_type map_type \
         channel_type function_type generic_type parenthesized_type negated_type",
        Leaf(K::Type),
        &[],
    ),
    map("block", Node(K::Block), &[]),
    map(
        "short_var_declaration var_spec const_spec receive_statement",
        Node(K::Assign),
        &[("left", R::Target), ("name", R::Target), ("type", R::Type), ("", R::Value)],
    )
    .flags(Flags::DECLARES),
    map("assignment_statement inc_statement dec_statement", Node(K::Assign), &[("right", R::Value), ("", R::Target)]),
    map(
        "if_statement",
        Node(K::If),
        &[("condition", R::Condition), ("consequence", R::Then), ("alternative", R::Else)],
    ),
    map("expression_switch_statement type_switch_statement select_statement", Node(K::Switch), &[("value", R::Value)]),
    map(
        "expression_case type_case communication_case default_case",
        Node(K::Case),
        &[("value", R::Condition), ("type", R::Condition), ("communication", R::Condition), ("", R::Body)],
    ),
    map("for_statement", Node(K::Loop), &[("body", R::Body), ("", R::Condition)]),
    map("for_clause", Through, &[("condition", R::Condition), ("", R::None)]),
    map("range_clause", Through, &[("left", R::Target), ("right", R::Value)]),
    map("return_statement", Node(K::Return), &[("", R::Value)]),
    map("break_statement continue_statement goto_statement", Leaf(K::Jump), &[]),
    map("call_expression", Node(K::Call), &[("function", R::Callee), ("", R::Argument)]),
    map("type_conversion_expression", Node(K::Call), &[("type", R::Callee), ("", R::Argument)]),
    map("identifier field_identifier blank_identifier iota", Leaf(K::Name), &[]),
    map("selector_expression", Node(K::Field), &[("operand", R::Object), ("field", R::Name)]),
    map("index_expression slice_expression", Node(K::Index), &[("operand", R::Object), ("", R::Key)]),
    map("type_assertion_expression", Through, &[]).cast(),
    map("binary_expression", Node(K::Binary), &[]),
    map("unary_expression", Node(K::Unary), &[]),
    map("composite_literal", Node(K::Record), &[("type", R::Type)]).flatten("body"),
    map("literal_value", Node(K::Record), &[]),
    map("keyed_element", Node(K::Pair), &[("key", R::Key), ("value", R::Value)]),
    map("variadic_argument", Node(K::Spread), &[("", R::Value)]),
    map("int_literal float_literal imaginary_literal", Leaf(K::Number), &[]),
    map("interpreted_string_literal raw_string_literal rune_literal", Leaf(K::Text), &[]),
    map("true false", Leaf(K::Bool), &[]),
    map("nil", Leaf(K::Null), &[]),
    map("send_statement", Node(K::Other), &[]),
];

fn lower_import(builder: &mut Builder, spec: tree_sitter::Node, _: R) {
    let Some(path) = spec.child_by_field_name("path") else { return };
    let module = builder.text(path).trim_matches(['"', '`']);
    let is_major_version = |part: &&str| part.strip_prefix('v').is_some_and(|digits| digits.parse::<u32>().is_ok());
    let package = module.rsplit('/').find(|part| !is_major_version(part)).unwrap_or(module);
    let (item, local) = match spec.child_by_field_name("name").map(|alias| builder.text(alias)) {
        Some(".") => (Item::Glob, ""),
        Some("_") => (Item::Whole, ""),
        alias => (Item::Whole, alias.unwrap_or(package)),
    };
    builder.import(Import {
        span: span_of(spec),
        module: module.into(),
        item,
        local: local.into(),
        ..Import::default()
    });
}

pub(crate) fn finish(builder: &mut Builder) {
    for id in 0..builder.next_id() {
        let node = builder.model.node(id);
        match node.kind() {
            K::Function | K::Class | K::Assign
                if node.name().is_some_and(|name| name.starts_with(char::is_uppercase)) =>
            {
                builder.slot(id).flags |= Flags::PUBLIC;
            }
            K::Record => {
                let is_list = match node.child(R::Type) {
                    Some(written) => written.text().starts_with('['),
                    // A nameless struct starts with the fields that it declares.
                    None => node.first_child().is_some_and(|first| !matches!(first.kind(), K::Pair | K::Member)),
                };
                if is_list {
                    builder.slot(id).kind = K::List;
                }
            }
            _ => {}
        }
    }
}
