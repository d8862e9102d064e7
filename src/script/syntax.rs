//! Parses a Lua file, and indexes its name references and the patterns that `check` reports.

use full_moon::LuaVersion;
use full_moon::ast::{self, BinOp, Call, Expression, FunctionArgs, Index, Parameter, Prefix, Suffix, Var};
use full_moon::node::Node;
use full_moon::tokenizer::{TokenReference, TokenType};
use full_moon::visitors::Visitor;

pub const BOARD_ASSIGNMENT_ERROR: &str = "`game.board` is a copy of the board's shape, so assigning into it has no \
    effect; use `game:set(cell, tile)` to change a tile, or `game:set_board(board)` to change the shape";

/// The parser recurses as deep as an expression nests. Unused stack takes no physical memory.
const STACK_SIZE_PER_SOURCE_BYTE: usize = 4096;
const MIN_STACK_SIZE: usize = 64 << 20;

#[derive(Default)]
pub struct FileIndex {
    pub references: Vec<NameReference>,
    /// The lines that compare a value with a table constructor.
    pub table_comparisons: Vec<usize>,
    /// The lines that assign directly into `game.board`, as in `game.board.width = 5`.
    pub board_assignments: Vec<usize>,
    /// The line and the table expression of each loop that iterates without `pairs`.
    pub loops_without_pairs: Vec<(usize, String)>,
    /// The line, key and value of each `image` or `sound` field whose value is a string literal.
    pub asset_references: Vec<(usize, String, String)>,
    /// The locals in scope, each with the function depth of its declaration.
    locals: Vec<(String, usize)>,
    /// The length of `locals` at the start of each open scope.
    scope_starts: Vec<usize>,
    function_depth: usize,
}

/// A use of a variable, with its first member access: `game`, `game.state` or `game:set(1, 2)`.
pub struct NameReference {
    pub line: usize,
    pub name: String,
    pub scope: Scope,
    pub member: Option<MemberAccess>,
    pub usage: Usage,
    pub is_in_function: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Global,
    /// A local that is declared outside any function.
    File,
    Function,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    /// The variable is only read, as in `if jit then`.
    Read,
    CalledOrIndexed,
    Assigned,
    /// The variable is the target of a field or compound assignment, of `table.insert` or of `table.remove`.
    Mutated,
}

pub struct MemberAccess {
    pub name: String,
    pub has_colon: bool,
    /// If the member is called: the source text of each argument that is a variable, and an empty string for others.
    pub arguments: Option<Vec<String>>,
}

impl FileIndex {
    /// Returns `None` for the rare file that Luau accepts and this parser rejects.
    pub fn parse(code: &str) -> Option<Self> {
        let build_index = || {
            let mut index = Self::default();
            index.visit_ast(&full_moon::parse_fallible(code, LuaVersion::luau()).into_result().ok()?);
            Some(index)
        };
        let builder = std::thread::Builder::new().stack_size(MIN_STACK_SIZE + STACK_SIZE_PER_SOURCE_BYTE * code.len());
        std::thread::scope(|scope| builder.spawn_scoped(scope, build_index).ok()?.join().ok()?)
    }

    fn declare_locals<'a>(&mut self, names: impl IntoIterator<Item = &'a TokenReference>) {
        self.locals.extend(names.into_iter().map(|name| (get_text(name), self.function_depth)));
    }

    fn enter_scope(&mut self) {
        self.scope_starts.push(self.locals.len());
    }

    fn exit_scope(&mut self) {
        self.locals.truncate(self.scope_starts.pop().unwrap_or_default());
    }

    fn record_reference(&mut self, name: &TokenReference, member: Option<MemberAccess>, usage: Usage) {
        let line = get_line(name);
        let name = get_text(name);
        let scope = match self.locals.iter().rfind(|(local, _)| *local == name) {
            Some((_, 0)) => Scope::File,
            Some(_) => Scope::Function,
            None => Scope::Global,
        };
        self.references.push(NameReference {
            line,
            name,
            scope,
            member,
            usage,
            is_in_function: self.function_depth > 0,
        });
    }

    fn record_chain<'a>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>, usage: Usage) {
        let Prefix::Name(name) = prefix else { return };
        let member = match suffixes.take(2).collect::<Vec<_>>()[..] {
            [Suffix::Call(Call::MethodCall(call)), ..] => Some(MemberAccess {
                name: get_text(call.name()),
                has_colon: true,
                arguments: Some(format_arguments(call.args())),
            }),
            [Suffix::Index(Index::Dot { name, .. }), Suffix::Call(Call::AnonymousCall(arguments))] => {
                Some(MemberAccess {
                    name: get_text(name),
                    has_colon: false,
                    arguments: Some(format_arguments(arguments)),
                })
            }
            [Suffix::Index(Index::Dot { name, .. }), ..] => {
                Some(MemberAccess { name: get_text(name), has_colon: false, arguments: None })
            }
            _ => None,
        };
        self.record_reference(name, member, usage);
    }

    fn record_assignment_target(&mut self, target: &Var) {
        match target {
            Var::Name(name) => self.record_reference(name, None, Usage::Assigned),
            Var::Expression(chain) => {
                self.record_chain(chain.prefix(), chain.suffixes(), Usage::Mutated);
                if let Prefix::Name(owner) = chain.prefix()
                    && let [Suffix::Index(Index::Dot { name, .. }), _, ..] = chain.suffixes().collect::<Vec<_>>()[..]
                    && get_text(owner) == "game"
                    && get_text(name) == "board"
                {
                    self.board_assignments.push(get_line(name));
                }
            }
            _ => {}
        }
    }
}

impl Visitor for FileIndex {
    fn visit_block(&mut self, _: &ast::Block) {
        self.enter_scope();
    }

    fn visit_block_end(&mut self, _: &ast::Block) {
        self.exit_scope();
    }

    fn visit_function_body(&mut self, body: &ast::FunctionBody) {
        self.enter_scope();
        self.function_depth += 1;
        self.locals.push(("self".to_owned(), self.function_depth));
        self.declare_locals(
            body.parameters()
                .iter()
                .filter_map(|parameter| if let Parameter::Name(name) = parameter { Some(name) } else { None }),
        );
    }

    fn visit_function_body_end(&mut self, _: &ast::FunctionBody) {
        self.function_depth -= 1;
        self.exit_scope();
    }

    fn visit_local_assignment_end(&mut self, local: &ast::LocalAssignment) {
        self.declare_locals(local.names());
    }

    fn visit_const_assignment_end(&mut self, constant: &ast::luau::ConstAssignment) {
        self.declare_locals(constant.names());
    }

    fn visit_local_function(&mut self, local: &ast::LocalFunction) {
        self.declare_locals([local.name()]);
    }

    fn visit_const_function(&mut self, constant: &ast::luau::ConstFunction) {
        self.declare_locals([constant.name()]);
    }

    fn visit_function_name(&mut self, name: &ast::FunctionName) {
        let is_plain = name.names().len() == 1 && name.method_name().is_none();
        if let Some(first) = name.names().iter().next() {
            self.record_reference(first, None, if is_plain { Usage::Assigned } else { Usage::CalledOrIndexed });
        }
    }

    fn visit_numeric_for(&mut self, for_loop: &ast::NumericFor) {
        self.enter_scope();
        self.declare_locals([for_loop.index_variable()]);
    }

    fn visit_numeric_for_end(&mut self, _: &ast::NumericFor) {
        self.exit_scope();
    }

    fn visit_generic_for(&mut self, for_loop: &ast::GenericFor) {
        self.enter_scope();
        self.declare_locals(for_loop.names());
        let expressions: Vec<_> = for_loop.expressions().iter().collect();
        match expressions[..] {
            [table @ Expression::Var(_)] => {
                self.loops_without_pairs.push((get_line(for_loop.for_token()), format_variable(table)))
            }
            [next, table, ..] if format_variable(next) == "next" => {
                self.loops_without_pairs.push((get_line(for_loop.for_token()), format_variable(table)))
            }
            _ => {}
        }
    }

    fn visit_generic_for_end(&mut self, _: &ast::GenericFor) {
        self.exit_scope();
    }

    /// The condition of a `repeat` loop is in the scope of its block's locals.
    fn visit_repeat(&mut self, repeat: &ast::Repeat) {
        self.enter_scope();
        for statement in repeat.block().stmts() {
            if let ast::Stmt::LocalAssignment(local) = statement {
                self.declare_locals(local.names());
            }
        }
    }

    fn visit_repeat_end(&mut self, _: &ast::Repeat) {
        self.exit_scope();
    }

    fn visit_assignment(&mut self, assignment: &ast::Assignment) {
        assignment.variables().iter().for_each(|target| self.record_assignment_target(target));
    }

    fn visit_compound_assignment(&mut self, assignment: &ast::CompoundAssignment) {
        match assignment.lhs() {
            Var::Name(name) => self.record_reference(name, None, Usage::Mutated),
            target => self.record_assignment_target(target),
        }
    }

    fn visit_function_call(&mut self, call: &ast::FunctionCall) {
        self.record_chain(call.prefix(), call.suffixes(), Usage::CalledOrIndexed);
        let is_list_mutation = self.references.last().is_some_and(|last| {
            last.name == "table"
                && last.member.as_ref().is_some_and(|member| matches!(&*member.name, "insert" | "remove"))
        });
        if is_list_mutation
            && let Some(Suffix::Call(Call::AnonymousCall(call_arguments))) = call.suffixes().nth(1)
            && let FunctionArgs::Parentheses { arguments, .. } = &**call_arguments
            && let Some(Expression::Var(Var::Name(list))) = arguments.iter().next()
        {
            self.record_reference(list, None, Usage::Mutated);
        }
    }

    fn visit_expression(&mut self, expression: &Expression) {
        match expression {
            Expression::Var(Var::Name(name)) => self.record_reference(name, None, Usage::Read),
            Expression::Var(Var::Expression(chain)) => {
                self.record_chain(chain.prefix(), chain.suffixes(), Usage::CalledOrIndexed)
            }
            Expression::BinaryOperator { lhs, binop: binop @ (BinOp::TwoEqual(_) | BinOp::TildeEqual(_)), rhs }
                if [lhs, rhs].iter().any(|side| matches!(***side, Expression::TableConstructor(_))) =>
            {
                self.table_comparisons.push(get_line(binop.token()));
            }
            _ => {}
        }
    }

    fn visit_field(&mut self, field: &ast::Field) {
        if let ast::Field::NameKey { key, value, .. } = field
            && let Expression::String(path) = &**value
            && let TokenType::StringLiteral { literal, .. } = path.token_type()
            && matches!(&*get_text(key), "image" | "sound")
        {
            self.asset_references.push((get_line(key), get_text(key), literal.to_string()));
        }
    }
}

fn get_text(token: &TokenReference) -> String {
    token.token().to_string()
}

fn get_line(token: &TokenReference) -> usize {
    token.token().start_position().line()
}

/// Returns the first tokens of a variable expression, or an empty string for any other expression.
fn format_variable(expression: &Expression) -> String {
    match expression {
        Expression::Var(var) => var.tokens().take(9).map(get_text).collect(),
        _ => String::new(),
    }
}

fn format_arguments(call_arguments: &FunctionArgs) -> Vec<String> {
    match call_arguments {
        FunctionArgs::Parentheses { arguments, .. } => arguments.iter().map(format_variable).collect(),
        _ => vec![String::new()],
    }
}
