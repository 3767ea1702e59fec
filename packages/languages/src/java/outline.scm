; The capture names are explained in analysis/src/syntax/query-syntax.ts.

[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string
[(annotation) (marker_annotation)] @attribute
(package_declaration [(identifier) (scoped_identifier)] @package)

(module_declaration name: (_) @name body: (_) @body) @namespace.module
(class_declaration name: (_) @name body: (_) @body) @type.class
(interface_declaration name: (_) @name body: (_) @body) @type.interface
(enum_declaration name: (_) @name body: (_) @body) @type.enum
(record_declaration name: (_) @name body: (_) @body) @type.record
(annotation_type_declaration name: (_) @name body: (_) @body) @type.annotation

(superclass (_type) @base)
(super_interfaces (type_list (_type) @base))
(extends_interfaces (type_list (_type) @base))

(method_declaration name: (_) @name body: (_)? @body) @callable.method
(annotation_type_element_declaration name: (_) @name) @callable.method
(constructor_declaration name: (_) @name body: (_) @body) @callable.constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @callable.constructor

(field_declaration declarator: (_ name: (_) @name value: (_)? @initializer) @value.field) @whole
(constant_declaration declarator: (_ name: (_) @name value: (_)? @initializer) @value.field) @whole
(enum_constant name: (_) @name body: (_)? @body) @value.enum_constant
(record_declaration parameters: (_ (formal_parameter name: (_) @name) @value.component))
(record_declaration parameters: (_ (spread_parameter (variable_declarator name: (_) @name)) @value.component))

(class_body (block) @local)
(enum_body_declarations (block) @local)
[(static_initializer) (lambda_expression)] @local
(object_creation_expression (class_body) @local)
