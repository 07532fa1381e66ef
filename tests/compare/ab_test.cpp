// How `ab` runs its two sides.
#include "tests/compare/program.hpp"

namespace assay::compare {
namespace {

TEST_F(CompareProgram, AbAlternatesKeepsEveryRunAndUsesNoShell) {
  const Finished ending =
      compare("ab --a= --b=TIME=130 --rounds=3 --out=runs -- ./fake '$(id); *'");
  EXPECT_EQ(ending.status, 1);
  EXPECT_EQ(read("calls"),
            "100 $(id); *\n130 $(id); *\n130 $(id); *\n100 $(id); *\n100 $(id); *\n130 $(id); *\n");
  EXPECT_TRUE(has(ending.err, "Round 3 of 3, side B: done"));
  EXPECT_TRUE(has(ending.out, "1.300"));
  EXPECT_TRUE(has(ending.out, "B: 3 runs; with TIME=130"));
  EXPECT_TRUE(has(compare("diff runs/a runs/b").out, "1.300"));
  EXPECT_TRUE(has(compare("ab --out=runs -- ./fake").err, "holds earlier runs"));
}

TEST_F(CompareProgram, AbGivesEachSideItsOwnProgramAndArguments) {
  EXPECT_EQ(compare("ab --rounds=1 --a-program=./fake --b-program=./fake --a-arg=--old "
                    "--b-arg=--new=1 -- ./absent")
                .status,
            0);
  EXPECT_EQ(read("calls"), "100 --old\n100 --new=1\n");
}

TEST_F(CompareProgram, AbReportsASideThatBreaksDown) {
  const std::map<std::string, std::string> reports{{"crash", "Side B crashed with signal 9"},
                                                   {"refuse", "Side B exited with status 2"},
                                                   {"late", "Side B exited with status 3"}};
  for (const auto& [fault, report] : reports) {
    const Finished ending = compare(fmt::format("ab --b=FAULT={0} --out={0} -- ./fake", fault));
    EXPECT_EQ(ending.status, 1);
    EXPECT_TRUE(has(ending.out, report));
  }
  EXPECT_TRUE(fs::exists(path("crash/b/round-01.partial")));
}

TEST_F(CompareProgram, AbStopsItsSideWhenItIsStopped) {
  const Finished ending = compare("ab --b=FAULT=interrupt --out=runs -- ./fake");
  EXPECT_EQ(ending.status, 2);
  EXPECT_FALSE(fs::exists(path("outlived")));
  EXPECT_TRUE(has(ending.err, "interrupted; the finished runs are in runs"));
}

const std::string is_gone =
    "for i in $(seq 100); do grep -qs '^State:.[RS]' /proc/$(cat started)/status || exit 0; "
    "sleep 0.05; done; exit 1";

TEST_F(CompareProgram, AbLeavesNothingBehindWhenItIsKilled) {
  EXPECT_NE(compare("ab --a=FAULT=murder --out=runs -- ./fake").status, 0);
  EXPECT_EQ(shell("test -s started && " + is_gone).status, 0);
}

TEST_F(CompareProgram, AbEndsAllThatARunStarted) {
  const Finished ending = compare("ab --a=FAULT=hang --timeout=1s --out=hung -- ./fake");
  EXPECT_EQ(ending.status, 1);
  EXPECT_TRUE(has(ending.out, "Side A was stopped at its time limit of 1 s in round 1"));
  EXPECT_EQ(shell("test -s started && " + is_gone).status, 0);
  fs::remove(path("started"));
  EXPECT_EQ(compare("ab --b=FAULT=litter --rounds=1 --out=littered -- ./fake").status, 0);
  EXPECT_NE(read("started"), "");
  EXPECT_EQ(shell(is_gone).status, 0);
}

TEST_F(CompareProgram, AbAddsRoundsOfTheSameSidesOnly) {
  ASSERT_EQ(compare("ab --b=TIME=104 --rounds=2 --out=runs -- ./fake").status, 1);
  fs::remove(path("runs/a/round-02.json"));  // as if it had been interrupted
  const Finished ending = compare("ab --b=TIME=104 --rounds=3 --out=runs --append -- ./fake");
  EXPECT_TRUE(has(ending.out, "A: 4 runs\nB: 4 runs"));
  EXPECT_TRUE(fs::exists(path("runs/b/round-05.json")));
  const Finished other = compare("ab --b=TIME=99 --out=runs --append -- ./fake");
  EXPECT_EQ(other.status, 2);
  EXPECT_TRUE(has(other.err, "B: TIME=104"));
}

TEST_F(CompareProgram, AbGoesOnWithTheInconclusiveCasesUntilSettledOrOutOfTime) {
  const std::string sides = "ab --a=NOISY=1000 --b=NOISY=1050 --rounds=4 ";
  EXPECT_TRUE(has(compare(sides + "--out=plain -- ./fake").out, "1 inconclusive, 1 same"));
  EXPECT_TRUE(has(compare(sides + "--settle=0.001us --out=short -- ./fake").out, "1 inconclusive"));
  EXPECT_TRUE(has(compare("ab --rounds=2 --settle=5m --out=few -- ./fake").out, "A: 4 runs"));
  const Finished ending = compare(sides + "--settle=5m --out=runs -- ./fake");
  EXPECT_TRUE(has(ending.out, "12 further rounds ran only the cases that were undecided"));
  EXPECT_TRUE(has(ending.out, "B is worse than A: 1 slower, 1 same."));
  EXPECT_FALSE(has(read("runs/b/round-16.json"), R"("x")"));
  EXPECT_TRUE(has(compare("diff runs/a runs/b").out, "B is worse than A: 1 slower, 1 same."));
}

TEST_F(CompareProgram, AbGivesTheCommandThatGoesOn) {
  const Finished first = compare("ab --a=NOISY=1000 --b=NOISY=1050 --rounds 4 -- ./fake 'a b'");
  const std::size_t start = first.out.find("\n    ", first.out.find("To settle")) + 1;
  const Finished next = shell(first.out.substr(start, first.out.find('\n', start) - start));
  EXPECT_TRUE(has(next.out, "B is worse than A: 1 slower, 1 same.")) << first.out << next.err;
}

TEST_F(CompareProgram, AbGivesEachSideItsOwnFolders) {
  compare("ab --rounds=1 -- ./fake --keep-code=code");
  compare("ab --rounds=1 --out=2 -- ./fake --reproducer 'my failures/'");
  compare("ab --rounds=1 --out=3 --a-arg=--keep-code=old --b-arg=--keep-code=new -- ./fake");
  EXPECT_EQ(read("calls"),
            "100 --keep-code=code/a\n100 --keep-code=code/b\n"
            "100 --reproducer=my failures/a\n100 --reproducer=my failures/b\n"
            "100 --keep-code=old\n100 --keep-code=new\n");
}

TEST_F(CompareProgram, AbBisectCallsOnlyASlowdownBad) {
  const std::map<std::string, int> statuses{{"--b=TIME=130", 1},
                                            {"--b=TIME=70", 0},
                                            {"--b=", 0},
                                            {"--b=TIME=0", 125},
                                            {"--b=FAULT=crash", 125},
                                            {"--a=FAULT=refuse", 125},
                                            {"--b=FAULT=late --b=TIME=130", 125},
                                            {"--b=FAULT=hang --timeout=1s", 125},
                                            {"--b-program=./absent", 125},
                                            {"--build=false", 125},
                                            {"--filter=absent", 125},
                                            {"--a=NOISY=1000 --b=NOISY=1000 --settle=0.001us", 125},
                                            {"--a=NOISY=1000 --b=NOISY=1000", 0},
                                            {"--b=FAULT=interrupt", 128},
                                            {"--mistyped", 128}};
  for (const auto& [flags, status] : statuses)
    EXPECT_EQ(compare("ab --bisect --rounds=3 --out=runs " + flags + " -- ./fake").status, status)
        << flags;
}

TEST_F(CompareProgram, AbBisectLeadsGitPastBrokenCommitsToTheSlowOne) {
  if (shell("git --version").status != 0) GTEST_SKIP() << "no git";
  // Of twelve commits, 5 does not build, 6 crashes, 3 gives a wrong answer, and 9 is the slow one.
  write("bisect.sh", R"sh(set -e
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init -q repository && cd repository
git config user.name test && git config user.email test@example.invalid
for i in 1 2 3 4 5 6 7 8 9 10 11 12; do
  settings="TIME=$((i < 9 ? 100 : 120))"
  case $i in 3) settings=TIME=0 ;; 5) settings='if then' ;; 6) settings=FAULT=crash ;; esac
  printf '#!/bin/sh\n# %s\n%s exec ../fake "$@"\n' $i "$settings" >source
  git add source && git commit -q -m "commit $i"
done
git bisect start HEAD HEAD~11
git bisect run "$1" ab --bisect --rounds=3 --out=../steps --a-program=../fake \
  --build='rm -f built && sh -n source && install source built' -- ./built
git bisect log
)sh");
  const Finished ending = shell("sh bisect.sh '" ASSAY_COMPARE "'");
  ASSERT_EQ(ending.status, 0) << ending.out << ending.err;
  EXPECT_TRUE(has(ending.out, "# skip: "));
  EXPECT_TRUE(has(ending.out.substr(ending.out.rfind("# first ")), "] commit 9\n"));
}

TEST_F(CompareProgram, AbShowsThatASidesDriverWasNeverLoaded) {
  const std::string sides = "ab --rounds=1 --a=LIBRARY=old --b=OCL_ICD_VENDORS=new ";
  EXPECT_TRUE(has(compare(sides + "--b=LIBRARY=old --out=1 -- ./fake").out, "No second driver"));
  EXPECT_FALSE(has(compare(sides + "--b=LIBRARY=new --out=2 -- ./fake").out, "loaded"));
}

}  // namespace
}  // namespace assay::compare
