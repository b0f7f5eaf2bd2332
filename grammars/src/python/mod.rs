//! Python.

mod imports;

use crate::builder::Builder;
use crate::lower::Step::{Comment, Custom, Leaf, LeafWithout, Node, Skip, Through};
use crate::lower::{Mapping, map};
use crate::{Flags, Kind as K, MAX_DEPTH, Role as R};

pub(crate) const MAPPINGS: &[Mapping] = &[
    map("comment", Comment, &[]),
    map("import_statement import_from_statement", Custom(imports::lower), &[]),
    map("future_import_statement", Leaf(K::Import), &[]),
    map("pass_statement ellipsis global_statement nonlocal_statement type_parameter type_alias_statement", Skip, &[]),
    map("string_content string_start string_end keyword_separator positional_separator", Skip, &[]),
    map("class_definition", Node(K::Class), &[("name", R::Name), ("superclasses", R::Base), ("body", R::Body)]),
    map(
        "function_definition lambda",
        Node(K::Function),
        &[("name", R::Name), ("parameters", R::Param), ("return_type", R::Type), ("body", R::Body)],
    ),
    map(
        "default_parameter typed_parameter typed_default_parameter",
        Node(K::Param),
        &[("type", R::Type), ("value", R::Value), ("", R::Target)],
    ),
    map("decorator", Node(K::Decorator), &[("", R::Value)]),
    map("type", Leaf(K::Type), &[]),
    map("block", Node(K::Block), &[]),
    map(
        "assignment augmented_assignment named_expression",
        Node(K::Assign),
        &[("left", R::Target), ("name", R::Target), ("type", R::Type), ("", R::Value)],
    ),
    map("as_pattern", Node(K::Assign), &[("alias", R::Target), ("", R::Value)]),
    map("pattern_list tuple_pattern list_pattern case_pattern", Node(K::Pattern), &[]),
    map(
        "if_statement elif_clause",
        Node(K::If),
        &[("condition", R::Condition), ("consequence", R::Then), ("alternative", R::Else)],
    ),
    map("else_clause", Through, &[("", R::Else)]),
    map("finally_clause", Through, &[("", R::Finally)]),
    map("if_clause", Through, &[("", R::Condition)]),
    map("match_statement", Node(K::Switch), &[("subject", R::Value)]).flatten("body"),
    map("case_clause", Node(K::Case), &[("consequence", R::Body), ("", R::Condition)]),
    map(
        "for_statement while_statement for_in_clause",
        Node(K::Loop),
        &[("left", R::Target), ("right", R::Value), ("condition", R::Condition), ("body", R::Body)],
    ),
    map("try_statement", Node(K::Try), &[("body", R::Body)]),
    map("except_clause", Node(K::Catch), &[("value", R::Condition), ("alias", R::Target), ("", R::Body)]),
    map("with_statement", Node(K::Scope), &[("body", R::Body), ("", R::Value)]),
    map("return_statement", Node(K::Return), &[("", R::Value)]),
    map("yield", Node(K::Yield), &[("", R::Value)]),
    map("raise_statement", Node(K::Throw), &[("", R::Value)]),
    map("break_statement continue_statement", Leaf(K::Jump), &[]),
    map("assert_statement", Node(K::Assert), &[]),
    map("conditional_expression", Node(K::Ternary), &[]),
    map("call", Node(K::Call), &[("function", R::Callee), ("", R::Argument)]),
    map("identifier", Leaf(K::Name), &[]),
    map("attribute", Node(K::Field), &[("object", R::Object), ("attribute", R::Name)]),
    map("subscript", Node(K::Index), &[("value", R::Object), ("", R::Key)]),
    map("binary_operator boolean_operator comparison_operator", Node(K::Binary), &[]),
    map("unary_operator not_operator", Node(K::Unary), &[]),
    map("dictionary", Node(K::Record), &[]),
    map("pair keyword_argument", Node(K::Pair), &[("value", R::Value), ("", R::Key)]),
    map("list_splat dictionary_splat", Node(K::Spread), &[("", R::Value)]),
    map("list set", Node(K::List), &[]),
    map("tuple expression_list", Node(K::List), &[]).flags(Flags::TUPLE),
    map(
        "list_comprehension set_comprehension dictionary_comprehension generator_expression",
        Node(K::Comprehension),
        &[("body", R::Body)],
    ),
    map("integer float", Leaf(K::Number), &[]),
    map("string", LeafWithout(K::Text, "{"), &[]),
    map("concatenated_string", LeafWithout(K::Text, "{"), &[]),
    map("true false", Leaf(K::Bool), &[]),
    map("none", Leaf(K::Null), &[]),
    map("slice delete_statement print_statement exec_statement", Node(K::Other), &[]),
];

pub(crate) fn finish(builder: &mut Builder) {
    for id in 0..builder.next_id() {
        let node = builder.model.node(id);
        match node.kind() {
            K::Ternary => assign_roles(builder, id, &[R::Then, R::Condition, R::Else]),
            K::Assert => assign_roles(builder, id, &[R::Condition]),
            K::If => nest_alternatives(builder, id),
            K::Function | K::Class | K::Assign if node.name().is_some_and(|name| !name.starts_with('_')) => {
                builder.slot(id).flags |= Flags::PUBLIC;
            }
            _ => {}
        }
    }
    imports::add_dynamic(builder);
}

/// For constructs whose children the grammar tells apart by position alone.
fn assign_roles(builder: &mut Builder, id: u32, roles: &[R]) {
    let children: Vec<u32> = builder.model.node(id).children().map(|child| child.id()).collect();
    for (child, &role) in children.into_iter().zip(roles) {
        builder.slot(child).role = role;
    }
}

/// The grammar lists `elif` and `else` side by side; in the model each hangs from the test before it.
fn nest_alternatives(builder: &mut Builder, id: u32) {
    let node = builder.model.node(id);
    let (end_id, end) = (id + node.size(), node.span().end);
    let alternatives: Vec<u32> = node.children_as(R::Else).map(|child| child.id()).collect();
    builder.is_too_deep |= alternatives.len() > MAX_DEPTH;
    for pair in alternatives.windows(2) {
        let holder = builder.slot(pair[0]);
        (holder.size, holder.span.end) = (end_id - pair[0], end);
        builder.slot(pair[1]).parent_distance = pair[1] - pair[0];
    }
}
