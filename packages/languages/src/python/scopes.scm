; What scopes.ts needs to tell which binding a name refers to.

(identifier) @identifier

; A scope is the body alone: defaults, annotations, decorators and bases run outside it.
(function_definition name: (_) @target body: (_) @function)
(function_definition parameters: (_) @parameters body: (_) @owner)
(lambda body: (_) @function)
(lambda parameters: (_) @parameters body: (_) @owner)
(class_definition name: (_) @target body: (_) @class)
(function_definition type_parameters: (_) @parameters body: (_) @owner)
(class_definition type_parameters: (_) @parameters body: (_) @owner)
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @comprehension

(assignment left: (_) @target) @statement
(augmented_assignment left: (_) @target) @statement
(for_statement left: (_) @target)
(for_in_clause left: (_) @target)
(as_pattern alias: (_) @target)
(delete_statement (_) @target)
(type_alias_statement left: (type [(identifier) @target (generic_type (identifier) @target)]))
(named_expression name: (_) @walrus)
(global_statement (identifier) @global)
(nonlocal_statement (identifier) @nonlocal)

; In a `case`, a name that stands alone captures.
(case_pattern (dotted_name . (identifier) @target .))
(keyword_pattern (dotted_name . (identifier) @target .))
(union_pattern (dotted_name . (identifier) @target .))
(splat_pattern (identifier) @target)
(as_pattern (case_pattern) (identifier) @target)

(import_statement name: (dotted_name . (identifier) @module))
(aliased_import alias: (_) @target)
(import_from_statement name: (dotted_name (identifier) @target))

; Identifiers that are not variables.
(attribute attribute: (_) @label)
(member_type (identifier) @label)
(keyword_argument name: (_) @label)
(keyword_pattern . (identifier) @label)
(dotted_name "." . (identifier) @label)
(aliased_import name: (dotted_name . (identifier) @label))
(import_from_statement module_name: (dotted_name . (identifier) @label))
(relative_import (dotted_name . (identifier) @label))

; Code in a string.
(type) @annotation
(interpolation "=") @printed
((assignment left: (identifier) @_name right: (_) @exports) (#eq? @_name "__all__"))
