export { checkSettings as checkFlags } from './settings';
