; What C++ adds to outline.scm.

(field_declaration_list (declaration) @statement)
(template_declaration (declaration) @statement)

(template_declaration (_) @wrapped) @wrapper
(friend_declaration (function_definition) @wrapped) @wrapper

(class_specifier name: (_) @name body: (_) @body) @type.class
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
(field_declaration_list (access_specifier) @access) @members

(namespace_definition name: (_) @name body: (_) @body) @namespace.namespace
(namespace_definition !name) @unnamed
(namespace_alias_definition name: (_) @name) @namespace.namespace_alias

(alias_declaration name: (_) @name type: (_) @initializer) @type.type_alias
(alias_declaration type: (type_descriptor type: [(type_identifier) (qualified_identifier) (template_type)] @base))
(concept_definition name: (_) @name (_) @initializer) @type.concept
