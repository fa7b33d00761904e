#!/usr/bin/env node
import { runApp } from '../lib/constructs/app';

runApp();
