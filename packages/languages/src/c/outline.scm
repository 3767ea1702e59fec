; C and C++. The capture names are explained in analysis/src/syntax/query-syntax.ts, but for those that declarations.ts
; rewrites: a @statement declares a name with each of its declarators, and a @name may be qualified.

(compound_statement) @local

[(function_definition) (field_declaration) (type_definition)] @statement
(translation_unit (declaration) @statement)
(declaration_list (declaration) @statement)
(linkage_specification body: (declaration) @statement)
(ERROR (declaration) @statement)

(translation_unit (expression_statement (call_expression)) @macro)
(declaration_list (expression_statement (call_expression)) @macro)

(linkage_specification body: [(declaration) (function_definition)] @wrapped) @wrapper

(struct_specifier name: (_) @name body: (_) @body) @type.struct
(union_specifier name: (_) @name body: (_) @body) @type.union
(enum_specifier name: (_) @name body: (_) @body) @type.enum
(enumerator name: (_) @name value: (_)? @initializer) @value.enumerator
