import { expect, test } from "vitest";
import { Text } from "../src/model/text.ts";

const text = new Text({
  words: "Le café , do n't 👩‍🔬 Cafe\u0301s a part apart .".split(" "),
  sentence_starts: [0, 7],
});

test.each([
  [
    "CAFE",
    [
      [1, 2],
      [6, 7],
    ],
  ],
  ["le caf", [[0, 2]]],
  ["don't", [[3, 5]]],
  ["👩‍🔬", [[5, 6]]],
  ["apart", [[9, 10]]],
  ["afé", []],
  [" ", []],
])("finds %s", (phrase, expectedMatches) => expect(text.find(phrase)).toEqual(expectedMatches));

test("a clause ends at punctuation and at the edge of a sentence", () => {
  expect([
    text.findClauseBoundary(1, 1),
    text.findClauseBoundary(2, 1),
    text.findClauseBoundary(7, 1),
    text.findClauseBoundary(10, 1),
  ]).toEqual([2, 7, 10, 10]);
  expect([
    text.findClauseBoundary(6, -1),
    text.findClauseBoundary(3, -1),
    text.findClauseBoundary(0, -1),
  ]).toEqual([3, 0, 0]);
});

test("an abbreviated span keeps both ends", () => {
  expect([
    text.abbreviateSpan([[7, 11]], 40),
    text.abbreviateSpan([[0, 11]], 16),
    text.abbreviateSpan([[0, 1]], 1),
  ]).toEqual(["a part apart .", "Le café ⋯ apart .", "Le"]);
});

test("a text without sentence marks is split into lines", () => {
  expect(new Text({ words: Array(450).fill("word") }).lines).toEqual([
    [0, 200],
    [200, 400],
    [400, 450],
  ]);
});
