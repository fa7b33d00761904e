/**
 * The version of all that this folder defines. A field that an older reader may ignore needs no new one. A handler
 * refuses a seed of a later version, and a master that speaks another version is replaced instead of being asked.
 */
export const PROTOCOL = 1;
