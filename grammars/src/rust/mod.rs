//! Rust.

mod attributes;
mod macros;
mod paths;
mod tokens;

use crate::builder::Builder;
use crate::lower::Step::{Comment, Custom, Leaf, Mark, Node, Skip, Through};
use crate::lower::{Mapping, map, skip_type};
use crate::{Flags, Kind as K, Role as R};

pub(crate) const MAPPINGS: &[Mapping] = &[
    map("line_comment block_comment", Comment, &[]),
    map("use_declaration extern_crate_declaration", Custom(paths::lower_use), &[]),
    map("macro_invocation", Custom(macros::lower_invocation), &[]),
    map("macro_definition", Custom(macros::lower_definition), &[]),
    map("attribute_item inner_attribute_item", Leaf(K::Decorator), &[]),
    map("visibility_modifier", Mark, &[]).flags(Flags::PUBLIC),
    map("function_modifiers mutable_specifier lifetime label empty_statement shebang", Skip, &[]),
    map("type_parameters type_arguments where_clause trait_bounds", Custom(skip_type), &[]),
    map("mod_item", Node(K::Module), &[("name", R::Name), ("body", R::Body)]),
    map("struct_item union_item", Node(K::Class), &[("name", R::Name)]),
    map("type_item", Node(K::Class), &[("name", R::Name), ("type", R::Base)]),
    map("trait_item", Node(K::Class), &[("name", R::Name)]).flags(Flags::ABSTRACT),
    map("impl_item", Node(K::Class), &[("type", R::Name), ("trait", R::Base)]).flags(Flags::EXTENSION),
    map("enum_item", Node(K::Enum), &[("name", R::Name)]),
    map(
        "field_declaration enum_variant",
        Node(K::Member),
        &[("name", R::Name), ("type", R::Type), ("value", R::Value)],
    ),
    map(
        "function_item function_signature_item closure_expression",
        Node(K::Function),
        &[("name", R::Name), ("parameters", R::Param), ("return_type", R::Type), ("body", R::Body)],
    ),
    map("parameter", Node(K::Param), &[("pattern", R::Target), ("type", R::Type)]),
    map(
        "type_identifier primitive_type scoped_type_identifier generic_type generic_type_with_turbofish reference_type \
         pointer_type array_type tuple_type unit_type never_type function_type dynamic_type abstract_type bounded_type \
         bracketed_type",
        Leaf(K::Type),
        &[],
    ),
    map(
        "tuple_pattern tuple_struct_pattern struct_pattern slice_pattern or_pattern range_pattern",
        Node(K::Pattern),
        &[("type", R::Callee)],
    ),
    map("match_pattern", Node(K::Pattern), &[("condition", R::Condition)]),
    map("block", Node(K::Block), &[]),
    map(
        "let_declaration let_condition const_item static_item",
        Node(K::Assign),
        &[
            ("pattern", R::Target),
            ("name", R::Target),
            ("type", R::Type),
            ("value", R::Value),
            ("alternative", R::Else),
        ],
    )
    .flags(Flags::DECLARES),
    map("assignment_expression compound_assignment_expr", Node(K::Assign), &[("left", R::Target), ("right", R::Value)]),
    map(
        "if_expression",
        Node(K::If),
        &[("condition", R::Condition), ("consequence", R::Then), ("alternative", R::Else)],
    ),
    map("match_expression", Node(K::Switch), &[("value", R::Value)]),
    map("match_arm", Node(K::Case), &[("pattern", R::Condition), ("value", R::Body)]),
    map(
        "for_expression while_expression loop_expression",
        Node(K::Loop),
        &[("pattern", R::Target), ("value", R::Value), ("condition", R::Condition), ("body", R::Body)],
    ),
    map("return_expression", Node(K::Return), &[("", R::Value)]),
    map("break_expression continue_expression", Node(K::Jump), &[]),
    map("try_expression", Node(K::Propagate), &[("", R::Value)]),
    map("call_expression", Node(K::Call), &[("function", R::Callee), ("", R::Argument)]),
    map("identifier field_identifier shorthand_field_identifier self super crate", Leaf(K::Name), &[]),
    map("scoped_identifier", Leaf(K::Name), &[]),
    map("field_expression", Node(K::Field), &[("value", R::Object), ("field", R::Name)]),
    map("index_expression", Node(K::Index), &[("", R::Key)]),
    map("type_cast_expression", Through, &[]).cast(),
    map("binary_expression let_chain range_expression", Node(K::Binary), &[]),
    map("unary_expression negative_literal", Node(K::Unary), &[]),
    map("struct_expression", Node(K::Record), &[("name", R::Type)]),
    map("field_initializer", Node(K::Pair), &[("field", R::Key), ("value", R::Value)]),
    map("base_field_initializer", Node(K::Spread), &[("", R::Value)]),
    map("array_expression", Node(K::List), &[]),
    map("tuple_expression unit_expression", Node(K::List), &[]).flags(Flags::TUPLE),
    map("integer_literal float_literal", Leaf(K::Number), &[]),
    map("string_literal raw_string_literal char_literal", Leaf(K::Text), &[]),
    map("boolean_literal", Leaf(K::Bool), &[]),
];

pub(crate) fn finish(builder: &mut Builder) {
    for id in 0..builder.next_id() {
        let node = builder.model.node(id);
        match node.kind() {
            K::Index if node.size() > 1 => builder.slot(id + 1).role = R::Object,
            K::Name if node.text() == "None" => builder.slot(id).kind = K::Null,
            K::Block => {
                let unterminated = |last: &crate::Node| {
                    let rest = builder.model.slice(crate::Span { start: last.span().end, end: node.span().end });
                    !last.text().ends_with(';') && !rest.trim_start().starts_with(';')
                };
                let tail = node.children().last().filter(unterminated).map(crate::Node::id);
                builder.mark(tail, Flags::TAIL);
            }
            // A trait's methods are as visible as the trait.
            K::Function
                if node.class().is_some_and(|class| class.child(R::Base).is_some() || class.has(Flags::ABSTRACT)) =>
            {
                builder.slot(id).flags |= Flags::PUBLIC;
            }
            _ => {}
        }
    }
    paths::collect(builder);
    attributes::mark_tests(builder);
}
