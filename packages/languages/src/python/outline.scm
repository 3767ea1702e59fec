; The capture names are explained in analysis/src/syntax/query-syntax.ts.

(comment) @comment
((comment) @comment.free (#match? @comment.free "^#(!|.*-\\*- *coding)"))
(string) @string
(module . (comment)* . (expression_statement . (string) @string.prose .))
(function_definition body: (block . (expression_statement . (string) @string.prose .)))
(class_definition body: (block . (expression_statement . (string) @string.prose .)))
(interpolation) @code
(format_specifier) @string
(format_expression) @code
(decorator) @attribute
[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @local

(class_definition name: (_) @name body: (_) @body) @type.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))

(function_definition name: (_) @name body: (_) @body) @callable.function

(type_alias_statement
  left: (type [(identifier) @name (generic_type (identifier) @name)])
  right: (_) @initializer) @type.type_alias

; syntax.ts makes a declaration of each name and each `self.x` in these.
(expression_statement (assignment) @_assignment)
(for_statement left: (_) @_targets)
(with_item value: (as_pattern alias: (_) @_targets))
(named_expression name: (_) @_targets)

; This follows the patterns above so that `self.x =` wins: servers answer no questions inside a string.
((assignment left: (identifier) @_name right: (_) @_slots) (#eq? @_name "__slots__") (#set! hoisted))

((global_statement (identifier) @name) @value.variable (#set! hoisted file))
