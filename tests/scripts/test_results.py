import csv
import io
import random
import re

from support import SAMPLE_RESULTS, ScratchTest

from measured.errors import CommandError
from measured.results.reader import LARGEST_FILE, Claim, Key, LeftOut, claims_in_words, read_results


def through_spreadsheet(separator, decimal=".", quoting=csv.QUOTE_MINIMAL):
    """The sample, with each comment kept in one cell and padded, as a spreadsheet saves it."""
    saved = io.StringIO()
    writer = csv.writer(saved, delimiter=separator, quoting=quoting)
    for line in SAMPLE_RESULTS.splitlines():
        cells = [line, "", "", "", ""] if line.startswith("#") else next(csv.reader([line]))
        writer.writerows([[*cells[:4], cells[4].replace(".", decimal)], [""] * 5])
    return saved.getvalue()


class ReadingResults(ScratchTest):
    def read(self, content):
        results = read_results(self.write("demo.csv", content))
        return results.facts, results.notes, results.values, results.claims

    def assert_refused(self, content, message):
        with self.assertRaisesRegex(CommandError, re.escape(message)):
            self.read(content)

    def test_reads_every_kind_of_line(self):
        facts, notes, values, claims = self.read(SAMPLE_RESULTS)
        self.assertEqual(facts["gpu"], "Test GPU")
        self.assertEqual(notes, ["Strides 8, 16 were left out."])
        self.assertEqual(values[Key("filter", "plain", "32", "median_ms")], 2.125)
        self.assertEqual(claims, [Claim("Promising, truly, helps", ">= 1.3", "speedup", True)])

    def test_a_file_as_people_save_it_reads_like_the_clean_one(self):
        saved = {
            "BOM": SAMPLE_RESULTS.encode("utf-8-sig"),
            "UTF-16": SAMPLE_RESULTS.encode("utf-16"),
            "CRLF": SAMPLE_RESULTS.replace("\n", "\r\n"),
            "CR": SAMPLE_RESULTS.replace("\n", "\r"),
            "no last line end": SAMPLE_RESULTS.rstrip(),
            "x respelled": SAMPLE_RESULTS.replace(",32,", ",3.2E+01,"),
            "a column added": re.sub(r"(?m)^(?=\w)", "remark,", SAMPLE_RESULTS),
            "columns moved": re.sub(r"(?m)^(\w+),(.*)", r"\2,\1", SAMPLE_RESULTS),
            "padded": through_spreadsheet(","),
            "all quoted": through_spreadsheet(",", quoting=csv.QUOTE_ALL),
            "tabs": through_spreadsheet("\t"),
            "semicolons": through_spreadsheet(";"),
            "decimal commas": through_spreadsheet(";", ","),
            "quoted decimal commas": through_spreadsheet(",", ","),
        }
        for name, content in saved.items():
            with self.subTest(name):
                self.assertEqual(self.read(content), self.read(SAMPLE_RESULTS))

    def test_damage_is_named_with_its_line(self):
        for old, new, message in [
            ("2.125", "fast", "demo.csv:6: 'fast' is not a finite number"),
            ("2.125", "nan", "demo.csv:6: 'nan' is not a finite number"),
            ("2.125", "1e999", "demo.csv:6: '1e999' is not a finite number"),
            ("2.125", '"2,125"', "demo.csv:6: '2,125' is ambiguous"),
            (",0.625", "", "demo.csv:7: there are 4 fields"),
            ("restrict", "plain", "demo.csv:7: filter/plain/32/median_ms has a value already"),
            ("speedup,1", "speedup,2", "demo.csv:9: a claim's row ends in 1 or 0"),
            ("3.4", "0.5", "demo.csv:9: speedup is 0.5 and needs >= 1.3, but the verdict is 1"),
            (">= 1.3", "1 to 2", "demo.csv:9: speedup is 3.4 and needs 1 to 2"),
            (">= 1.3,speedup,1", "<= 4,speedup,0", "demo.csv:9: speedup is 3.4 and needs <= 4"),
            ("summary,,,speedup", "summary,,,other", "demo.csv:9: a claim rests on 'speedup'"),
            ("experiment,variant", "variant", "demo.csv:5: expected the line"),
            ("# gpu: Test GPU\n", "", "demo.csv:1: the line '# gpu: ...' is missing"),
        ]:
            with self.subTest(message):
                self.assert_refused(SAMPLE_RESULTS.replace(old, new), message)

    def test_a_value_that_was_rounded_to_its_bound_may_have_either_verdict(self):
        for verdict in (0, 1):
            text = SAMPLE_RESULTS.replace("3.4", "1.3").replace(
                "speedup,1\n", f"speedup,{verdict}\n"
            )
            self.assertEqual(self.read(text)[3][0].holds, bool(verdict))

    def test_a_file_that_was_cut_short_is_refused(self):
        self.assert_refused(SAMPLE_RESULTS.split("claim")[0], "demo.csv:8: the file ends")
        self.assert_refused("", "demo.csv:1:")
        self.assert_refused("# claims: 2\n" + SAMPLE_RESULTS, "demo.csv:10: the file has 1 of its")
        for stated in ("1", "0"):  # A PyTorch script adds claims to the program's.
            self.assertEqual(len(self.read(f"# claims: {stated}\n{SAMPLE_RESULTS}")[3]), 1)

    def test_a_claim_may_be_left_out_with_its_reason(self):
        reason = "Already at the limit: no gain (vs_copy = 0.97, and the claim needs <= 0.8)."
        line = f"# left_out: gain: {reason}\n"
        results = read_results(self.write("demo.csv", line + line + SAMPLE_RESULTS))
        self.assertEqual(results.left_out, [LeftOut("gain", reason)] * 2)
        self.assertEqual(claims_in_words([results]), "1 of 1 claims hold, and 2 more are left out")
        self.assertEqual(self.read(line + SAMPLE_RESULTS.split("summary")[0])[3], [])
        self.assert_refused(line + SAMPLE_RESULTS.split("filter")[0], "it was cut short")
        self.assert_refused("# left_out: gain\n" + SAMPLE_RESULTS, "demo.csv:1: expected '# left")

    def test_a_newer_schema_is_refused_by_name(self):
        self.assert_refused(SAMPLE_RESULTS.replace("schema: 1", "schema: 2"), "has schema 2")

    def test_a_huge_file_is_refused(self):
        self.assert_refused(b"0" * (LARGEST_FILE + 1), "over 16 MiB")

    def test_random_damage_is_read_or_refused_with_the_files_name(self):
        chance = random.Random(1)
        for _ in range(500):
            data = bytearray(SAMPLE_RESULTS.encode())
            for _ in range(chance.randint(1, 4)):
                at = chance.randrange(len(data))
                data[at : at + chance.randint(0, 3)] = [chance.choice(b'\0\n\r",;#e.-9\xff')]
            try:
                self.assertTrue(self.read(bytes(data))[3])
            except CommandError as error:
                self.assertIn("demo.csv", str(error))
