; The capture names are explained in analysis/src/syntax/query-syntax.ts.

[(line_comment) (block_comment)] @comment
[(line_comment inner: (_)) (block_comment inner: (_))] @comment.free
[(string_literal) (raw_string_literal) (char_literal)] @string
(attribute_item) @attribute
[(closure_expression) (block)] @local

(source_file (macro_invocation) @macro)
(source_file (expression_statement (macro_invocation) @macro))
(declaration_list (macro_invocation) @macro)

(function_item name: (_) @name body: (_) @body) @callable.function
(function_signature_item name: (_) @name) @callable.function
(macro_definition name: (_) @name ["{" "(" "["] @body ["}" ")" "]"] @body) @callable.macro

(mod_item name: (_) @name body: (_)? @body) @namespace.module

(struct_item name: (_) @name body: (field_declaration_list)? @body) @type.struct
(union_item name: (_) @name body: (_) @body) @type.union
(enum_item name: (_) @name body: (_) @body) @type.enum
(trait_item name: (_) @name body: (_) @body) @type.trait
(trait_item bounds: (trait_bounds [(type_identifier) (scoped_type_identifier) (generic_type)] @base))
(associated_type name: (_) @name) @type.associated_type
(type_item name: (_) @name type: (_) @initializer) @type.type_alias
(type_item type: [(type_identifier) (scoped_type_identifier) (generic_type)] @base)

; syntax.ts finds the name inside the type.
(impl_item type: (_) @_type body: (_)? @body) @block.impl
(impl_item "!"? @_negative trait: (_) @base)

(field_declaration name: (_) @name) @value.field
(enum_variant name: (_) @name body: (field_declaration_list)? @body value: (_)? @initializer) @value.variant
(const_item name: (_) @name value: (_)? @initializer) @value.constant
(static_item name: (_) @name value: (_)? @initializer) @value.static
