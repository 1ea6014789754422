" Vim syntax for aslcheck's ASL. Copy it to ~/.vim/syntax/asl.vim, and add to your vimrc:
"   autocmd BufRead,BufNewFile *.asl setfiletype asl
if exists('b:current_syntax')
  finish
endif

syntax case ignore
syntax keyword aslKeyword LET IN PROPERTY SETOF WHERE WITH IF THEN ELSE
syntax keyword aslOperator AND OR NOT
syntax keyword aslConstant TRUE FALSE undefined
syntax keyword aslType bool boolean int float string time bytes share

" These are keywords only where a name could not stand, so they are matched with what follows them.
syntax match aslKeyword /\<PERFORMANCE\s\+\(DATA\|PROPERTIES\)\>\|\<SUCH\s\+THAT\>\|^END\s*$/
syntax match aslKeyword /\<\(IMPORT\|TEST\|ON\)\ze\s*"/
syntax match aslKeyword /\<\(CLASS\|ENUM\|EXTEND\|EXTENDS\|NOTE\|PATTERN\|TEMPLATE\|REFINES\|EXISTS\|FORALL\|IS\|AT\)\ze\s\+\h/
syntax match aslKeyword /\<\(EXPECT\(\s\+NO\>\|\s\+SKIPPED\>\)\?\|ASSERT\)\ze\s\+[^ =]/
syntax match aslField /\<\(CONDITION\|CONFIDENCE\|SEVERITY\|MESSAGE\|ADVICE\|CAUTION\|HOTSPOTS\|WORST\|ASIDE\|CALLERS\|PLACE\|NEEDS\|TRIALS\|ROOT\|RELATED\|CONSTRAINT\|EXPORT\)\ze\s*[:(]/
syntax match aslAggregate /\<\(SUM\|MIN\|MAX\|AVG\|STDEV\|MEDIAN\|PERCENTILE\|ARGMIN\|ARGMAX\|TOP\|SLOPE\|INTERCEPT\|CORRELATION\|COUNT\|UNIQUE\)\ze\s*(/
syntax match aslNumber /\<\d\+\(\.\d*\)\?\(e[-+]\?\d\+\)\?\(\s*\(ns\|us\|ms\|s\)\>\)\?/

syntax region aslString start=/"/ skip=/\\./ end=/"/ oneline contains=aslEscape,aslPlaceholder
syntax match aslEscape /\\[\\"{}n]/ contained
syntax region aslPlaceholder matchgroup=aslEscape start=/{/ end=/}/ contained contains=TOP
syntax match aslComment "//.*" contains=@Spell
syntax match aslDocumentation "///.*" contains=@Spell
syntax region aslComment start="/\*" end="\*/" contains=@Spell

highlight default link aslKeyword Statement
highlight default link aslOperator Operator
highlight default link aslConstant Constant
highlight default link aslType Type
highlight default link aslField Label
highlight default link aslAggregate Function
highlight default link aslNumber Number
highlight default link aslString String
highlight default link aslEscape SpecialChar
highlight default link aslComment Comment
highlight default link aslDocumentation SpecialComment

let b:current_syntax = 'asl'
