// What packages import, or read as they load, though they never use the rest of the module.

import cluster from 'node:cluster';
import { createHmac, createSecretKey, KeyObject } from 'node:crypto';
import { ADDRCONFIG, NOTFOUND, resolveTxt } from 'node:dns';
import { constants } from 'node:http2';
import { createBrotliCompress } from 'node:zlib';

const { HTTP2_HEADER_PATH, HTTP2_HEADER_SET_COOKIE, HTTP2_METHOD_GET, HTTP_STATUS_NOT_FOUND, NGHTTP2_CANCEL } = constants;
console.log(HTTP2_HEADER_PATH, HTTP2_HEADER_SET_COOKIE, HTTP2_METHOD_GET, HTTP_STATUS_NOT_FOUND, NGHTTP2_CANCEL);
console.log(cluster.isPrimary, cluster.isWorker, typeof ADDRCONFIG, NOTFOUND, typeof resolveTxt, typeof createBrotliCompress);

const key = createSecretKey('6b6579', 'hex');
console.log(key instanceof KeyObject, key.type, key.export(), createHmac('sha256', key).update('text').digest('hex'));
