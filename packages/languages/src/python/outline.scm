; The capture names are explained in analysis/src/syntax/query-syntax.ts.

(comment) @comment
(string) @string
(interpolation) @code
(format_specifier) @string
(format_expression) @code
(decorator) @attribute

(class_definition name: (_) @name body: (_) @body) @type.class
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))

(function_definition name: (_) @name body: (_) @body) @callable.function

(type_alias_statement
  left: (type [(identifier) @name (generic_type (identifier) @name)])
  right: (_) @initializer) @type.type_alias

(assignment left: (identifier) @name right: (_)? @initializer) @value.variable

((assignment left: (attribute object: (identifier) attribute: (_) @name) right: (_)? @initializer) @value.attribute
  (#set! hoisted))
