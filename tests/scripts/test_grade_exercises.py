"""Every exercise: its solution passes, its starter fails, its trial answers get the verdicts
that a GPU calls for, and its lesson presents it."""

import re
import unittest
from dataclasses import replace
from functools import partial

from support import FULL, NVCC, ScratchTest, run

from measured.book.outline import read_lesson
from measured.course.exercise import WARM_UP, find_exercises
from measured.course.project import ROOT, find_chapters
from measured.grader import recording
from measured.grader.answers import MUST_FAIL, MUST_PASS, TRIAL_SEED, Times, trial_answers
from measured.grader.grade import as_text
from measured.grader.limits import Limits
from measured.grader.stages import grade_submission
from measured.grader.verify import FILES, links_for_gpu, verify, verify_answer


class Exercises(unittest.TestCase):
    """Gets its tests below, for each exercise that is found."""

    def assert_holds(self, finding):
        if finding.result == "skipped":
            self.skipTest("it needs a GPU, or its time calls for neither verdict")
        self.assertEqual(finding.result, "passed", finding.details)


def add_tests(exercise):
    def add(name, check, is_slow):
        def test(self):
            if is_slow and not FULL:
                self.skipTest("only scripts/test --full has the time for this")
            self.assert_holds(check())

        setattr(Exercises, f"test_{exercise.slug.replace('/', '_')}_{name}", test)

    for file in FILES:
        is_empty = file == "starter.cuh" and exercise.name not in ("", WARM_UP)
        check = partial(verify, exercise, file, seed=TRIAL_SEED)
        add(file.removesuffix(".cuh"), check, is_slow=is_empty)
    add("builds_for_a_gpu", partial(links_for_gpu, exercise), is_slow=True)
    for answer in trial_answers(exercise):
        name = answer.path.stem
        add(name, partial(verify_answer, answer), is_slow=not name.startswith("wrong_"))


for found in find_exercises():
    add_tests(found)


class TrialAnswers(unittest.TestCase):
    def test_one_that_is_good_at_one_size_fails_even_when_that_size_is_drawn(self):
        (exercise,) = find_exercises(["coalescing"])
        lucky = replace(exercise.lesson, case={"sensors": 64, "readings": 256}, choices={})
        exercise = replace(exercise, lesson=lucky)
        answer = exercise.file("answers/wrong_one_size_only.cuh").read_bytes()
        grade = grade_submission(exercise, "mine.cuh", answer, Limits(), TRIAL_SEED, use_gpu=False)
        budgets = grade.stages["lesson"].budgets
        missed = [budget.name for budget, count in budgets if not budget.allows(count.value)]
        self.assertEqual((grade.verdict, missed), ("fail", ["cycles"]), as_text(grade))

    def test_each_exercise_has_a_good_and_a_lazy_one_or_the_page_says_why_not(self):
        times, lacking = Times(), []
        page = (ROOT / "docs/fair_marks.md").read_text(encoding="utf-8")
        excused = page.partition("## Where the rule cannot be shown")[2]
        for exercise in find_exercises():
            timed = [answer for answer in trial_answers(exercise) if answer.is_timed]
            slowdowns = {answer.path.stem: times.slowdown(answer) for answer in timed}
            self.assertNotIn(None, slowdowns.values(), f"{exercise.slug}: 'record_grader times'")
            good = [s for name, s in slowdowns.items() if name.startswith("good_")]
            is_shown = min(good, default=9) <= MUST_PASS and max(slowdowns.values()) >= MUST_FAIL
            is_shown &= exercise.is_emulated and not any(answer.is_misjudged for answer in timed)
            if not is_shown and f"`{exercise.slug}`" not in excused:
                lacking.append(exercise.slug)
        self.assertEqual(lacking, [])


class Lessons(unittest.TestCase):
    def test_every_chapter_has_goals_exercises_with_hints_and_questions(self):
        lacking, every = [], find_exercises()
        for chapter in find_chapters():
            lesson = read_lesson(chapter)
            sections = re.search(
                r"\n## Exercise\n.*\n## Questions\n(.*)\n## Sources\n", lesson.text, re.DOTALL
            )
            questions = sections[1] if sections else ""
            marks = [f"{{{{exercise {e.name}".strip() + "}}" for e in every if e.chapter == chapter]
            # A warm-up may come early in its lesson, as the first chapter's does.
            parts = [part for part in re.split(r"\n###? ", lesson.text) if "{{exercise" in part]
            has = {
                "two exercises": len(marks) >= 2,
                "a part for each": len(parts) == len(marks) and all(map(lesson.text.count, marks)),
                "goals": len(lesson.goals) >= 2,
                "a hint for each": all("::: hint" in part for part in parts),
                "two answered questions": questions.count("::: answer") >= 2,
            }
            lacking += [f"{chapter.slug} lacks {what}" for what in has if not has[what]]
        self.assertEqual(lacking, [])

    def test_the_syllabus_reads_every_chapter_and_sets_its_exercise(self):
        page = (ROOT / "docs/for_instructors.md").read_text(encoding="utf-8")
        weeks = page.partition("## Fourteen weeks")[2].partition("\n## ")[0]
        wanted = [form % c.slug for c in find_chapters() for form in ("(@ref %s)", "`%s`")]
        self.assertEqual([text for text in wanted if text not in weeks], [])

    @unittest.skipUnless(NVCC, "the transcript was recorded with nvcc")
    def test_the_books_transcript_is_todays_output(self):
        kept = recording.transcript()
        message = "Run 'scripts/record_grader output'."
        self.assertEqual(recording.TRANSCRIPT.read_text(encoding="utf-8"), kept, message)


class StudentCopy(ScratchTest):
    def test_it_holds_no_solution_of_today_or_of_a_release(self):
        self.assert_ended(run(ROOT / "scripts/export_course", self.scratch), 0)
        files = [exercise.file("solution.cuh") for exercise in find_exercises()]
        files += ROOT.glob("chapters/**/answers/*.cuh")
        solutions = {file.read_bytes() for file in [*files, *ROOT.glob("tests/**/solution*.cuh")]}
        handed_out = [path for path in self.scratch.rglob("*") if path.is_file()]
        self.assertEqual([path for path in handed_out if path.read_bytes() in solutions], [])
        self.assertEqual(list(self.scratch.rglob("solution*")), [])
