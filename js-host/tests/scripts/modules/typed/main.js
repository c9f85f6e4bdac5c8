console.log("typed runs", typeof require); export default "typed"; export let live = 1; export const bump = () => live++;
