; The capture names are explained in analysis/src/syntax/query-syntax.ts.

(comment) @comment
[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @string
(func_literal) @local
(package_clause (package_identifier) @package)

(function_declaration name: (_) @name body: (_)? @body) @callable.function
(method_declaration receiver: (_) @_receiver name: (_) @name body: (_)? @body) @callable.method
(method_elem name: (_) @name) @callable.method

; syntax.ts makes a declaration of each name in these, and adds the keyword to a spec that is in no group.
(const_spec) @value.constant
(var_spec) @value.variable
(field_declaration) @value.field

(type_alias name: (_) @name type: (_) @initializer) @type.type_alias
(type_alias type: [(type_identifier) (qualified_type) (generic_type)] @base)
(type_spec name: (_) @name) @type.type
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @type.struct
(type_spec name: (_) @name type: (interface_type "{" @body "}" @body)) @type.interface
