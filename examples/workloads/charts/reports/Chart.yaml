apiVersion: v2
name: reports
version: 1.0.0
