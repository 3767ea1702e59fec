; The capture names are explained in analysis/src/syntax/query-syntax.ts.

(comment) @comment
[(string) (encapsed_string) (heredoc) (nowdoc) (shell_command_expression) (text)] @string
(encapsed_string [(expression) (variable_name) (subscript_expression) (member_access_expression)] @code)
(heredoc_body [(expression) (variable_name) (subscript_expression) (member_access_expression)] @code)
(shell_command_expression [(expression) (variable_name) (subscript_expression) (member_access_expression)] @code)
(attribute_list) @attribute

(namespace_definition name: (_) @package !body)
(namespace_definition name: (_ (name) @name .) body: (_) @body) @namespace.namespace

(class_declaration name: (_) @name body: (_) @body) @type.class
(interface_declaration name: (_) @name body: (_) @body) @type.interface
(trait_declaration name: (_) @name body: (_) @body) @type.trait
(enum_declaration name: (_) @name body: (_) @body) @type.enum

(class_declaration [(base_clause [(name) (qualified_name)] @base) (class_interface_clause [(name) (qualified_name)] @base)])
(interface_declaration (base_clause [(name) (qualified_name)] @base))
(enum_declaration (class_interface_clause [(name) (qualified_name)] @base))
(use_declaration [(name) (qualified_name)] @base)

(function_definition name: (_) @name body: (_) @body) @callable.function
(method_declaration name: (_) @name body: (_)? @body) @callable.method

(property_declaration (property_element name: (_ (name) @name) default_value: (_)? @initializer) @value.property) @whole
((property_promotion_parameter name: [(variable_name (name) @name) (by_ref (_ (name) @name))]) @value.property
  (#set! hoisted))
(const_declaration (const_element . (name) @name "=" @initializer) @value.constant) @whole
(enum_case name: (_) @name value: (_)? @initializer) @value.case
((expression_statement
  (function_call_expression function: (name) @_define arguments: (_ . (argument (_ . (string_content) @name .))))) @value.constant
  (#eq? @_define "define"))

[(anonymous_class) (anonymous_function)] @local
