; The capture names are explained in analysis/src/syntax/query-syntax.ts.

(import_declaration (import_spec name: (_)? @alias path: (_) @specifier)) @import
(import_spec_list (import_spec name: (_)? @alias path: (_) @specifier) @import)
