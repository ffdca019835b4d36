apiVersion: v2
name: shop
description: Every stateless service of the shop
version: 3.8.0
