//! Lookahead and lookbehind without backtracking, which the regex libraries cannot do.
//!
//! Whether a lookaround holds depends only on the position. So each is a Thompson automaton of its own, and one
//! pass over the text finds every position where it holds: forwards for a lookbehind, and backwards for a lookahead.
//! The pattern around it then looks its answers up.

use fancy_regex::{Assertion, Expr, LookAround};
use foldhash::HashMap;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

use crate::limits;

type StateId = usize;

const MATCH: StateId = 0;

#[derive(Clone, Copy)]
enum State {
    Match,
    /// Takes one character of the class with this number.
    Take {
        class: usize,
        next: StateId,
    },
    /// Starts the run that is the state before it, which may take this many characters.
    StartRun {
        most: usize,
    },
    /// Takes characters of one class. Of all who are in the run, the last to start can go furthest, so one state
    /// does for `[a-z]{0,2048}` and not 2,048.
    Run {
        class: usize,
        next: StateId,
    },
    Fork(StateId, StateId),
    Assert {
        assertion: Assertion,
        next: StateId,
    },
    /// Goes on where the pass with this number found a match, or where it found none.
    Look {
        pass: usize,
        is_negated: bool,
        next: StateId,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Forwards,
    Backwards,
}

#[derive(Clone, Copy)]
struct Pass {
    start: StateId,
    direction: Direction,
}

pub(super) struct Automaton {
    states: Vec<State>,
    classes: Vec<ClassUnicode>,
    /// Each needs only those before it. The last is the whole pattern.
    passes: Vec<Pass>,
}

impl Automaton {
    /// None for a pattern that is too large, or needs backtracking.
    pub fn new(pattern: &Expr) -> Option<Self> {
        let automaton = Self { states: vec![State::Match], classes: Vec::new(), passes: Vec::new() };
        let (classes, passes) = Default::default();
        let mut compiler = Compiler { automaton, classes, passes, allowance: limits::REGEX_STATES };
        compiler.pass(pattern, Direction::Forwards)?;
        Some(compiler.automaton)
    }

    pub fn is_match(&self, text: &str) -> bool {
        let (visited, run_ends) = (vec![0; self.states.len()], vec![0; self.states.len()]);
        let mut search = Search { automaton: self, text, found: Vec::new(), visited, run_ends, step: 0 };
        for pass in &self.passes {
            search.run(*pass);
        }
        search.found.last().is_some_and(|positions| !positions.is_empty())
    }
}

struct Compiler {
    automaton: Automaton,
    /// The copies that a repetition makes of an expression share its class or its pass.
    classes: HashMap<*const Expr, Vec<usize>>,
    passes: HashMap<*const Expr, usize>,
    allowance: usize,
}

impl Compiler {
    fn pass(&mut self, expr: &Expr, direction: Direction) -> Option<usize> {
        if let Some(known) = self.passes.get(&std::ptr::from_ref(expr)) {
            return Some(*known);
        }
        let start = self.compile(expr, MATCH, direction)?;
        let number = self.automaton.passes.len();
        self.automaton.passes.push(Pass { start, direction });
        self.passes.insert(expr, number);
        (number <= limits::LOOKAROUNDS).then_some(number)
    }

    fn add(&mut self, state: State) -> Option<StateId> {
        self.automaton.states.push(state);
        (self.automaton.states.len() <= limits::REGEX_STATES).then(|| self.automaton.states.len() - 1)
    }

    /// The state from which `expr` leads to `next`.
    fn compile(&mut self, expr: &Expr, mut next: StateId, direction: Direction) -> Option<StateId> {
        // A repeated empty group adds no state, and must still come to an end.
        self.allowance = self.allowance.checked_sub(1)?;
        match expr {
            Expr::Empty => Some(next),
            Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => {
                for class in last_first(self.classes_of(expr)?, direction) {
                    next = self.add(State::Take { class, next })?;
                }
                Some(next)
            }
            Expr::Assertion(assertion) => {
                holds(*assertion, "", 0)?;
                self.add(State::Assert { assertion: *assertion, next })
            }
            Expr::Group(inner) => self.compile(inner, next, direction),
            Expr::Concat(parts) => {
                for part in last_first(parts.iter().collect(), direction) {
                    next = self.compile(part, next, direction)?;
                }
                Some(next)
            }
            Expr::Alt(choices) => {
                let (first, rest) = choices.split_first()?;
                let mut start = self.compile(first, next, direction)?;
                for choice in rest {
                    let other = self.compile(choice, next, direction)?;
                    start = self.add(State::Fork(start, other))?;
                }
                Some(start)
            }
            Expr::Repeat { child, lo, hi, .. } => self.repeat(child, *lo, *hi, next, direction),
            Expr::LookAround(inner, kind) => {
                let looks_ahead = matches!(kind, LookAround::LookAhead | LookAround::LookAheadNeg);
                let is_negated = matches!(kind, LookAround::LookAheadNeg | LookAround::LookBehindNeg);
                let pass =
                    self.pass(inner, if looks_ahead { Direction::Backwards } else { Direction::Forwards })?;
                self.add(State::Look { pass, is_negated, next })
            }
            _ => None,
        }
    }

    fn repeat(
        &mut self,
        expr: &Expr,
        fewest: usize,
        most: usize,
        next: StateId,
        direction: Direction,
    ) -> Option<StateId> {
        let mut start = next;
        if most == usize::MAX {
            start = self.add(State::Match)?;
            let again = self.compile(expr, start, direction)?;
            self.automaton.states[start] = State::Fork(again, next);
        } else if let Some(&[class]) = self.classes_of(expr).as_deref() {
            self.add(State::Run { class, next })?;
            start = self.add(State::StartRun { most: most.checked_sub(fewest)? })?;
        } else {
            for _ in fewest..most {
                let once_more = self.compile(expr, start, direction)?;
                start = self.add(State::Fork(once_more, next))?;
            }
        }
        for _ in 0..fewest {
            start = self.compile(expr, start, direction)?;
        }
        Some(start)
    }

    /// The number of the class of each character that a literal or a class stands for. None for any other expression.
    fn classes_of(&mut self, leaf: &Expr) -> Option<Vec<usize>> {
        if !matches!(leaf, Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. }) {
            return None;
        }
        if let Some(known) = self.classes.get(&std::ptr::from_ref(leaf)) {
            return Some(known.clone());
        }
        let mut written = String::new();
        leaf.to_str(&mut written, 0);
        let classes = &mut self.automaton.classes;
        let first = classes.len();
        match regex_syntax::parse(&written).ok()?.into_kind() {
            HirKind::Class(Class::Unicode(class)) => classes.push(class),
            HirKind::Class(Class::Bytes(class)) => classes.push(class.to_unicode_class()?),
            HirKind::Literal(literal) => {
                let only = |c| ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
                classes.extend(str::from_utf8(&literal.0).ok()?.chars().map(only));
            }
            _ => return None,
        }
        let numbers: Vec<usize> = (first..classes.len()).collect();
        self.classes.insert(leaf, numbers.clone());
        Some(numbers)
    }
}

/// A state is made after the one that it leads to, so a sequence is compiled from the end that is read last.
fn last_first<T>(mut sequence: Vec<T>, direction: Direction) -> Vec<T> {
    if direction == Direction::Forwards {
        sequence.reverse();
    }
    sequence
}

/// None for an assertion that ECMA-262 lacks.
fn holds(assertion: Assertion, text: &str, at: usize) -> Option<bool> {
    let (before, after) = (text.as_bytes()[..at].last(), text.as_bytes().get(at));
    let is_word = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    Some(match assertion {
        Assertion::StartText => before.is_none(),
        Assertion::EndText => after.is_none(),
        Assertion::StartLine { .. } => matches!(before, None | Some(b'\n' | b'\r')),
        Assertion::EndLine { .. } => matches!(after, None | Some(b'\n' | b'\r')),
        Assertion::WordBoundary => is_word(before) != is_word(after),
        Assertion::NotWordBoundary => is_word(before) == is_word(after),
        _ => return None,
    })
}

/// A set of offsets in the text, at one bit each.
struct Positions(Vec<u64>);

impl Positions {
    fn new(text: &str) -> Self {
        Self(vec![0; text.len() / 64 + 1])
    }

    fn insert(&mut self, at: usize) {
        self.0[at / 64] |= 1 << (at % 64);
    }

    fn contains(&self, at: usize) -> bool {
        self.0[at / 64] & (1 << (at % 64)) != 0
    }

    fn is_empty(&self) -> bool {
        self.0.iter().all(|word| *word == 0)
    }
}

struct Search<'a> {
    automaton: &'a Automaton,
    text: &'a str,
    /// For each pass so far, the positions at which it came to a match.
    found: Vec<Positions>,
    /// For each state, the last step that reached it.
    visited: Vec<u64>,
    /// For each run, the last step that it may reach.
    run_ends: Vec<u64>,
    step: u64,
}

impl Search<'_> {
    fn run(&mut self, Pass { start, direction }: Pass) {
        let is_forwards = direction == Direction::Forwards;
        let mut found = Positions::new(self.text);
        let (mut rest, mut at) = (self.text.chars(), if is_forwards { 0 } else { self.text.len() });
        let (mut active, mut following) = (Vec::new(), Vec::new());
        loop {
            let character = if is_forwards { rest.next() } else { rest.next_back() };
            // A match may start anywhere.
            active.push(start);
            if self.advance(&mut active, &mut following, at, character) {
                found.insert(at);
            }
            let Some(character) = character else { break };
            at = if is_forwards { at + character.len_utf8() } else { at - character.len_utf8() };
            std::mem::swap(&mut active, &mut following);
        }
        self.found.push(found);
    }

    /// Empties `active` into the states that follow `character`, and says whether a match ends before it.
    fn advance(
        &mut self,
        active: &mut Vec<StateId>,
        following: &mut Vec<StateId>,
        at: usize,
        character: Option<char>,
    ) -> bool {
        self.step += 1;
        while let Some(id) = active.pop() {
            if std::mem::replace(&mut self.visited[id], self.step) == self.step {
                continue;
            }
            match self.automaton.states[id] {
                State::Take { class, next } if character.is_some_and(|c| self.is_in(class, c)) => {
                    following.push(next)
                }
                State::StartRun { most } => {
                    let run = id - 1;
                    self.run_ends[run] = self.step.saturating_add(most as u64);
                    // It may have been found to be over in this very step.
                    self.visited[run] = 0;
                    active.push(run);
                }
                State::Run { class, next } if self.step <= self.run_ends[id] => {
                    active.push(next);
                    following.extend(character.is_some_and(|c| self.is_in(class, c)).then_some(id));
                }
                State::Fork(one, other) => active.extend([one, other]),
                State::Assert { assertion, next } if holds(assertion, self.text, at) == Some(true) => {
                    active.push(next)
                }
                State::Look { pass, is_negated, next } if self.found[pass].contains(at) != is_negated => {
                    active.push(next)
                }
                _ => {}
            }
        }
        self.visited[MATCH] == self.step
    }

    fn is_in(&self, class: usize, character: char) -> bool {
        let ranges = self.automaton.classes[class].ranges();
        let at = ranges.partition_point(|range| range.end() < character);
        ranges.get(at).is_some_and(|range| range.start() <= character)
    }
}
