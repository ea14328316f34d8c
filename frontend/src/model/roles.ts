/**
 * Role identifiers, as in corpus/roles.py. They are never compared with a scheme's attribute or value names.
 */
export const FUNCTION = "type";
export const SPLIT = "split";
export const AGREEMENT = "agreement";
export const AUDIENCE = "audience";
export const RELATION = "relation";

export const ANAPHORIC = "anaphoric";
export const CATAPHORIC = "cataphoric";
export const PLEONASTIC = "pleonastic";
export const FIRST_MENTION = "antecedent";
export const SIMPLE_ANTECEDENT = "simple antecedent";
export const SPLIT_REFERENCE = "split reference";
export const NO_EXPLICIT_ANTECEDENT = "no explicit antecedent";
export const BRIDGING = "bridging";
export const GENERIC_YOU = "generic you";
/** Pronouns with these functions have no antecedent, and are linked to each other instead. */
export const PEER_LINKED_FUNCTIONS = ["event", "extratextual reference"];
export const PARTICIPANT_FUNCTIONS = ["speaker reference", "addressee reference"];
/** Precedes the name of a value without a role, so that it cannot be mistaken for a role. */
export const NO_ROLE_PREFIX = "other:";

export const isReferring = (functionRole: string | null): boolean =>
  functionRole === ANAPHORIC || functionRole === CATAPHORIC;
