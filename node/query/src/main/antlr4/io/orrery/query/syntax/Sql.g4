// Cosmos DB's SQL. Rules for expressions run from the loosest binding to the tightest.
grammar Sql;

options { caseInsensitive = true; }

statement : select EOF ;

select
  : SELECT DISTINCT? (TOP top=count)? projection
    (FROM source (JOIN source)*)?
    (WHERE where=expression)?
    (GROUP BY groups=expressions)?
    (ORDER BY (RANK rank=call (ASC | DESC)? | sortKey (',' sortKey)*))?
    (OFFSET offset=count LIMIT limit=count)?
  ;

count      : NUMBER | PARAMETER ;
projection : '*' | VALUE expression | column (',' column)* ;
column     : expression (AS? identifier)? ;
source     : identifier IN path | path (AS? identifier)? ;
sortKey    : expression (ASC | DESC)? ;

expressions : expression (',' expression)* ;
expression  : coalescence ('?' expression ':' expression)? ;
coalescence : disjunction ('??' disjunction)* ;
disjunction : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation    : NOT negation | predicate ;

predicate
  : binary (NOT? (IN '(' expressions ')' | BETWEEN binary AND binary | LIKE binary (ESCAPE STRING)?))?
  ;

binary
  : path
  | sign=('-' | '+' | '~') binary
  | binary operator=('*' | '/' | '%') binary
  | binary operator=('+' | '-' | '||') binary
  | binary operator=('<<' | '>>' | '>>>') binary
  | binary operator=('<' | '<=' | '>' | '>=') binary
  | binary operator=('=' | '!=' | '<>') binary
  | binary operator='&' binary
  | binary operator='^' binary
  | binary operator='|' binary
  ;

path : primary step* ;
step : '.' identifier | '[' expression ']' ;

primary
  : literal=(NUMBER | STRING | TRUE | FALSE | NULL | UNDEFINED | PARAMETER)
  | kind=(EXISTS | ARRAY | ALL | FIRST | LAST)? '(' select ')'
  | '(' expression ')'
  | array='[' expressions? ']'
  | object='{' (member (',' member)*)? '}'
  | call
  | identifier
  ;

call       : (UDF '.')? identifier '(' expressions? ')' ;
member     : (STRING | identifier) ':' expression ;
identifier : IDENTIFIER | ALL | FIRST | LAST | RANK ;

ALL : 'all' ;
AND : 'and' ;
ARRAY : 'array' ;
AS : 'as' ;
ASC : 'asc' ;
BETWEEN : 'between' ;
BY : 'by' ;
DESC : 'desc' ;
DISTINCT : 'distinct' ;
ESCAPE : 'escape' ;
EXISTS : 'exists' ;
FALSE : 'false' ;
FIRST : 'first' ;
FROM : 'from' ;
GROUP : 'group' ;
IN : 'in' ;
JOIN : 'join' ;
LAST : 'last' ;
LIKE : 'like' ;
LIMIT : 'limit' ;
NOT : 'not' ;
NULL : 'null' ;
OFFSET : 'offset' ;
OR : 'or' ;
ORDER : 'order' ;
RANK : 'rank' ;
SELECT : 'select' ;
TOP : 'top' ;
TRUE : 'true' ;
UDF : 'udf' ;
UNDEFINED : 'undefined' ;
VALUE : 'value' ;
WHERE : 'where' ;

NUMBER     : '0x' HEX+ | ([0-9]+ ('.' [0-9]+)? | '.' [0-9]+) ('e' [+-]? [0-9]+)? ;
STRING     : '"' (ESCAPED | ~["\\])* '"' | '\'' (ESCAPED | ~['\\])* '\'' ;
PARAMETER  : '@' (LETTER | [0-9])+ ;
IDENTIFIER : LETTER (LETTER | [0-9])* ;
SPACE      : ([ \t\r\n\f\u00A0\uFEFF]+ | '--' ~[\r\n]*) -> skip ;
// Leaves every complaint to the parser.
UNEXPECTED : . ;

fragment ESCAPED options { caseInsensitive = false; } : '\\' (["'\\/bfnrt] | 'u' HEX HEX HEX HEX) ;
fragment HEX : [0-9a-f] ;
fragment LETTER options { caseInsensitive = false; } : [_\p{L}] ;
