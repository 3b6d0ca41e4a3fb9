/** The text of the worker, which the build writes. */
declare const source: string;
export default source;
