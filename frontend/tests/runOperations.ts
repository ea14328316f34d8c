/**
 * For tests/corpus/test_chain_operations.py: reads documents as JSON, and prints the outcomes of random chain
 * operations.
 */
import { json } from "node:stream/consumers";
import type { EditorFixture } from "./headlessEditor.ts";
import { runOperations } from "./partitionModel.ts";

interface Run {
  fixture: EditorFixture;
  seed: number;
  operationCount: number;
  partition: string[][];
}

const runs = (await json(process.stdin)) as Run[];
console.log(
  JSON.stringify(
    runs.map(({ fixture, seed, operationCount, partition }) =>
      runOperations(fixture, seed, operationCount, partition),
    ),
  ),
);
