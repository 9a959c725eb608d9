//! Maps parallel loops to teams.

use super::Team;
use super::function::Function;
use super::origins::Origins;
use crate::template::{Expr, Loop, Owner, Reduce};

impl Function<'_> {
    /// Whether no parallel work follows in the whole kernel.
    fn is_last(&self, later_calls: Option<&[usize]>) -> bool {
        let in_entry = self.linker.depth == 1 && self.teams == [Team::Grid];
        in_entry && later_calls.is_some_and(|calls| calls.iter().all(|&hole| !self.callee(hole).is_parallel()))
    }

    pub fn parallel_loop(&mut self, parallel: &Loop) {
        let team = self.team();
        let member = match (parallel.owner, team) {
            _ if !self.any_holds(parallel.nested) => Team::Thread,
            (Owner::Block, _) => Team::Block.min(team),
            (Owner::Warp, _) => Team::Warp,
            (Owner::Large, Team::Grid) => Team::Block,
            (Owner::Large | Owner::Small, Team::Grid | Team::Block) => Team::Warp,
            (Owner::Large | Owner::Small, _) => Team::Thread,
        };
        if team == Team::Grid {
            let last = self.is_last(parallel.last);
            let grid = &mut self.linker.grid;
            grid.single_loop = grid.steps == 0 && last;
            grid.steps += 1;
            grid.widest_member = grid.widest_member.max(Some(member));
        }
        self.note(
            parallel.line,
            format_args!("loop on the {}, a {} for each iteration; {}", team.name(), member.name(), parallel.summary),
        );

        let has_own_team = member != Team::Thread && member != team;
        let (body, mut reach) = self.drafted(|this| {
            this.code(parallel.check);
            if has_own_team {
                this.line(format_args!("{{\nrs::{member:?} {};", member.name()));
            }
            this.teams.push(member);
            this.code(if member == Team::Thread { parallel.alone } else { parallel.together });
            this.teams.pop();
            if has_own_team {
                this.line("}");
            }
        });
        if member != Team::Thread {
            reach.stores |= Origins::MEMBERS;
        } else if !self.any_holds(parallel.stores_if) {
            self.line(format_args!("{}.read({});", team.name(), self.origins_text(reach.loads)));
            return self.text += &body;
        }
        self.settled(reach, |this| this.text += &body);
    }

    /// The arguments by which the prelude deals out the enclosing loop.
    pub fn dealing(&mut self, counts: &[Expr]) -> String {
        let [.., team, member] = self.teams[..] else { unreachable!("a deal is inside its loop") };
        let counts: String = counts.iter().map(|count| format!(", {}", self.value(count).text)).collect();
        format!("{}.share<rs::{member:?}>(){counts}", team.name())
    }

    pub fn deal(&mut self, at: &str, counts: &[Expr]) {
        let start = format!("rs::Deal<{}> {at}({})", counts.len(), self.dealing(counts));
        self.line(format_args!("for ({start}; {at}.more(); {at}.next()) {{"));
    }

    pub fn if_dealt_any(&mut self, counts: &[Expr]) {
        let dealing = self.dealing(counts);
        self.line(format_args!("if (rs::is_dealt_any({dealing})) {{"));
    }

    pub fn reduce(&mut self, reduce: &Reduce) {
        let team = self.team();
        let mut calls = Vec::new();
        for part in reduce.parts {
            if self.any_holds(part.exists_if) {
                let (name, ty) = (self.variable_name(part.variable), self.type_of(part.variable));
                let buffers = self.linker.memory.reduction_buffers(name, &ty, part.is_whole, team);
                let name = if part.is_whole { format!("rs::whole({name})") } else { name.to_owned() };
                calls.push(format!("({}, {}, {name}{buffers});", team.name(), self.value(&part.operator).text));
            }
        }
        if !calls.is_empty() {
            calls.iter().for_each(|call| self.line(format_args!("rs::offer{call}")));
            self.line(format_args!(
                "{}.{}();",
                team.name(),
                if self.is_last(reduce.last) { "sync_and_shrink" } else { "sync" }
            ));
            calls.iter().for_each(|call| self.line(format_args!("rs::collect{call}")));
        } else if self.is_last(reduce.last) {
            self.line("grid.sync_and_shrink();");
        }
    }
}
