; The capture names are explained in analysis/src/syntax/query-syntax.ts.

(import_statement name: [(dotted_name) @specifier (aliased_import name: (_) @specifier alias: (_) @alias)]) @import

(import_from_statement
  module_name: (_) @specifier
  name: [(dotted_name) @imported (aliased_import name: (_) @imported alias: (_) @alias)]) @import

(import_from_statement module_name: (_) @specifier (wildcard_import) @imported) @import

(future_import_statement "__future__" @specifier name: (dotted_name) @imported) @import
